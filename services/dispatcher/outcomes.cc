#include "services/dispatcher/outcomes.h"

#include <absl/time/time.h>

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "libs/common/domain/kinds/kind.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/domain/policy/attempt.h"
#include "libs/common/domain/policy/endpoint_state.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/entry_key.h"
#include "libs/common/store/queue/entry.h"
#include "libs/common/store/queue/writer.h"
#include "services/dispatcher/settler.h"

namespace postern::dispatcher {
namespace {

using internal::v1::Outcome;

constexpr int kOwnLockWaitMs = 100;
constexpr int kTooManyRequests = 429;

// It tells `on_attempt` of the attempt, if the outcome counts as one.
Ending ApplyOutcome(
    const Outcome& outcome, queue::Entry entry, queue::Writer& writer,
    absl::Time now,
    const std::function<void(const queue::Entry&, const policy::Attempt&)>&
        on_attempt) {
  if (outcome.kind() == Outcome::RETURNED) {
    writer.Put(std::move(entry), Stage::kReady);
    return Ending::kReturned;
  }
  if (outcome.kind() == Outcome::CANCELLED) {
    writer.Exhaust(entry, v1::Delivery::CANCELLED);
    return Ending::kCancelled;
  }
  policy::EndpointState& state = writer.StateOf(entry);
  const kinds::Kind& kind = kinds::Of(state.kind);
  policy::Attempt attempt = kind.interpret(outcome, now);
  if (!KeepsResponse(kind, entry.redacted))
    attempt.response = attempt.response_headers = "";
  on_attempt(entry, attempt);

  if (attempt.error.empty()) {
    writer.Announce(entry, state.OnSuccess(now));
    writer.Deliver(std::move(entry), std::move(attempt));
    return Ending::kDelivered;
  }
  if (attempt.unfit) {
    writer.Reject(std::move(entry), std::move(attempt), v1::Delivery::UNFIT);
    return Ending::kFailed;
  }
  // Neither a refusal by the address guard nor a request to an earlier URL says
  // anything of the receiver's health.
  const bool refused = attempt.refused;
  if (!refused && entry.leased_at >= state.moved_at) {
    const int code = attempt.throttled ? kTooManyRequests : attempt.status_code;
    writer.Announce(
        entry, state.OnFailure(code, attempt.error, now, attempt.retry_after));
    if (code == 0) state.OnHang(attempt.duration, now);
  }
  writer.Fail(std::move(entry), std::move(attempt));
  return refused ? Ending::kRefused : Ending::kFailed;
}

absl::StatusOr<std::vector<EntryKey>> KeysOf(
    const internal::v1::ReportRequest& report) {
  if (report.outcomes_size() > kMostRequests)
    return Invalid("outcomes: has more than {}", kMostRequests);
  std::vector<EntryKey> keys;
  for (const Outcome& outcome : report.outcomes()) {
    if (outcome.kind() == Outcome::KIND_UNSPECIFIED)
      return Invalid("outcomes[{}].kind: is required", keys.size());
    const internal::v1::LeaseKey& lease = outcome.lease();
    keys.push_back(
        {Stage::kLeased, lease.endpoint_id(), lease.sequence(), lease.token()});
  }
  return keys;
}

}  // namespace

absl::StatusOr<internal::v1::ReportResponse> RecordOutcomes(
    Dispatcher& dispatcher, const internal::v1::ReportRequest& report) {
  ASSIGN_OR_RETURN(const std::vector<EntryKey> keys, KeysOf(report));
  const auto is_for_senders = [](const policy::EndpointState& state) {
    return kinds::Of(state.kind).interpret != nullptr;
  };
  std::map<size_t, std::string> spans;
  const auto apply = [&](size_t i, queue::Entry entry, queue::Writer& writer,
                         absl::Time now) {
    const Outcome& outcome = report.outcomes(static_cast<int>(i));
    const auto trace = [&](const queue::Entry& tried,
                           const policy::Attempt& attempt) {
      if (!outcome.lease().traceparent().empty())
        spans[i] = Tracer::SpansOf(outcome.lease(), tried, attempt);
    };
    return ApplyOutcome(outcome, std::move(entry), writer, now, trace);
  };
  Settler& settler = dispatcher.settler;
  const absl::Duration lock_wait =
      std::min(absl::Milliseconds(report.lock_wait_ms()),
               dispatcher.settings.database_timeout);
  ASSIGN_OR_RETURN(
      const Settler::Result result,
      lock_wait > absl::ZeroDuration()
          ? settler.SettleOrDefer(keys, is_for_senders, apply, lock_wait)
          : settler.Settle(keys, is_for_senders, apply));
  for (auto& [i, text] : spans) {
    if (result.applied[i]) dispatcher.tracer.Export(std::move(text));
  }
  internal::v1::ReportResponse response;
  response.mutable_deferred_endpoint_ids()->Add(result.deferred.begin(),
                                                result.deferred.end());
  return response;
}

OwnReports::OwnReports(Dispatcher& dispatcher)
    : dispatcher_(dispatcher),
      loop_("own_reports", {absl::Milliseconds(200), absl::Minutes(1)},
            [this] { return Pass(); }) {}

void OwnReports::Add(const queue::Lease& lease, Outcome::Kind kind,
                     std::string_view error) {
  Outcome outcome;
  *outcome.mutable_lease() = dispatcher_.tracer.KeyOf(lease);
  outcome.set_kind(kind);
  outcome.set_error(std::string(error));
  {
    const std::lock_guard lock(mutex_);
    outcomes_.push_back(std::move(outcome));
  }
  loop_.Wake();
}

absl::StatusOr<loop::Progress> OwnReports::Pass() {
  internal::v1::ReportRequest report;
  report.set_lock_wait_ms(kOwnLockWaitMs);
  std::unique_lock lock(mutex_);
  for (; !outcomes_.empty() && report.outcomes_size() < kMostRequests;
       outcomes_.pop_front())
    *report.add_outcomes() = std::move(outcomes_.front());
  const bool more = !outcomes_.empty();
  lock.unlock();
  if (report.outcomes().empty()) return loop::Progress::kIdle;

  ASSIGN_OR_RETURN(const auto response, RecordOutcomes(dispatcher_, report));
  lock.lock();
  for (Outcome& outcome : *report.mutable_outcomes()) {
    if (std::ranges::count(response.deferred_endpoint_ids(),
                           outcome.lease().endpoint_id()) > 0)
      outcomes_.push_back(std::move(outcome));
  }
  return more ? loop::Progress::kMore : loop::Progress::kDone;
}

}  // namespace postern::dispatcher
