#include "services/dispatcher/lease_api.h"

#include <absl/time/time.h>
#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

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

namespace api = internal::v1;
using Clock = std::chrono::steady_clock;

constexpr int kMostRequests = 1'000;
constexpr int64_t kMostBytes = 8 << 20;
constexpr absl::Duration kLongestSenderWait = absl::Seconds(5);

Ending ApplyOutcome(const api::Outcome& outcome, queue::Entry entry,
                    queue::Writer& writer, absl::Time now) {
  if (outcome.kind() == api::Outcome::RETURNED) {
    writer.Put(std::move(entry), Stage::kReady);
    return Ending::kReturned;
  }
  policy::EndpointState& state = writer.StateOf(entry);
  const kinds::Kind& kind = kinds::Of(state.kind);
  policy::Attempt attempt = kind.interpret(outcome, now);
  if (!KeepsResponse(kind, entry.redacted)) attempt.response = "";

  if (attempt.error.empty()) {
    writer.Announce(entry, state.OnSuccess(now));
    writer.Deliver(std::move(entry), std::move(attempt));
    return Ending::kDelivered;
  }
  // Neither a refusal by the address guard nor a request to an earlier URL says
  // anything of the receiver's health.
  const bool refused = attempt.refused;
  if (!refused && entry.leased_at >= state.moved_at)
    writer.Announce(entry, state.OnFailure(attempt.status_code, attempt.error,
                                           now, attempt.retry_after));
  writer.Fail(std::move(entry), std::move(attempt));
  return refused ? Ending::kRefused : Ending::kFailed;
}

}  // namespace

absl::StatusOr<api::LeaseResponse> LeaseApi::Lease(
    const api::LeaseRequest& request, const grpc::ServerContext& context) {
  senders_.Beat();
  if (request.max_requests() <= 0)
    return Invalid("max_requests: must be positive");
  if (request.max_bytes() <= 0) return Invalid("max_bytes: must be positive");
  const Capacity free{std::min(request.max_requests(), kMostRequests),
                      std::min(request.max_bytes(), kMostBytes)};
  const absl::Duration wait =
      std::min(absl::Milliseconds(request.wait_ms()), kLongestSenderWait);

  api::LeaseResponse response;
  for (const Clock::time_point arrived = Clock::now();
       !context.IsCancelled();) {
    const uint64_t mark = dispatcher_.work.Mark();
    response.set_expires_after_ms(absl::ToInt64Milliseconds(
        Since(arrived) + dispatcher_.settings.stranded_after));
    RETURN_IF_ERROR(leaser_.Take(free, response));
    if (!response.requests().empty()) {
      last_work_ = Clock::now();
      if (context.IsCancelled()) return GiveBack(response);
      break;
    }
    const absl::Duration left = wait - Since(arrived);
    if (left <= absl::ZeroDuration() || dispatcher_.stopping) break;
    // Polling finds what other replicas and the sweeper have made ready.
    const absl::Duration poll =
        std::clamp(Since(last_work_) / 16, absl::Milliseconds(10),
                   absl::Milliseconds(250));
    dispatcher_.work.Wait(mark, std::min(poll, left));
  }
  return response;
}

absl::StatusOr<api::ReportResponse> LeaseApi::Report(
    const api::ReportRequest& report) {
  senders_.Beat();
  if (report.outcomes_size() > kMostRequests)
    return Invalid("outcomes: has more than {}", kMostRequests);
  std::vector<EntryKey> keys;
  for (const api::Outcome& outcome : report.outcomes()) {
    if (outcome.kind() == api::Outcome::KIND_UNSPECIFIED)
      return Invalid("outcomes[{}].kind: is required", keys.size());
    const api::LeaseKey& lease = outcome.lease();
    keys.push_back(
        {Stage::kLeased, lease.endpoint_id(), lease.sequence(), lease.token()});
  }

  const auto is_for_senders = [](const policy::EndpointState& state) {
    return kinds::Of(state.kind).interpret != nullptr;
  };
  const auto apply = [&](size_t i, queue::Entry entry, queue::Writer& writer,
                         absl::Time now) {
    return ApplyOutcome(report.outcomes(static_cast<int>(i)), std::move(entry),
                        writer, now);
  };
  Settler& settler = dispatcher_.settler;
  const absl::Duration lock_wait =
      std::min(absl::Milliseconds(report.lock_wait_ms()),
               dispatcher_.settings.database_timeout);
  ASSIGN_OR_RETURN(
      const Settler::Result result,
      lock_wait > absl::ZeroDuration()
          ? settler.SettleOrDefer(keys, is_for_senders, apply, lock_wait)
          : settler.Settle(keys, is_for_senders, apply));
  if (result.more) dispatcher_.work.Notify();
  api::ReportResponse response;
  response.mutable_deferred_endpoint_ids()->Add(result.deferred.begin(),
                                                result.deferred.end());
  return response;
}

// The sender has gone, so its leases need not wait to run out.
absl::Status LeaseApi::GiveBack(const api::LeaseResponse& leased) {
  api::ReportRequest report;
  for (const api::SignedRequest& request : leased.requests()) {
    api::Outcome& outcome = *report.add_outcomes();
    *outcome.mutable_lease() = request.lease();
    outcome.set_kind(api::Outcome::RETURNED);
  }
  RETURN_IF_ERROR(Report(report).status());
  return absl::CancelledError();
}

}  // namespace postern::dispatcher
