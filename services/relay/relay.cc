#include "services/relay/relay.h"

#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <string>
#include <thread>
#include <utility>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/duration.h"
#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/holds/holds.h"
#include "libs/common/store/outbox/outbox.h"
#include "postern/v1/backlog.pb.h"
#include "services/relay/cadence.h"

namespace postern::relay {
namespace {

// With this, a tenant that yields has about 150 events a second relayed.
constexpr absl::Duration kYieldingRest = absl::Milliseconds(100);

// No fan-out takes more wide events than this, and it locks the ordering groups
// of all that it is given.
constexpr size_t kMostWide = 10;

// With this many, the fault is likely the database's and no tenant's.
constexpr int kMostStuckInBatch = 3;

prometheus::Counter& Events(const char* outcome) {
  return metrics::Counter("postern_relay_events_total",
                          "Events that the relay offered for fan-out.",
                          {{"outcome", outcome}});
}

}  // namespace

Relay::Relay(db::Database& db, const settings::Settings& settings,
             Dispatcher& dispatcher)
    : settings_(settings),
      dispatcher_(dispatcher),
      outbox_(db, settings),
      relayed_(Events("relayed")),
      failed_(Events("failed")),
      dead_lettered_(Events("dead_lettered")) {}

absl::StatusOr<loop::Progress> Relay::Step(Wide wide) {
  std::this_thread::sleep_until(next_step_);
  const auto began = std::chrono::steady_clock::now();
  ASSIGN_OR_RETURN(outbox::Claim claim,
                   outbox_.Take(settings_.relay_batch, Restraint()));
  if (claim.events.empty()) return loop::Progress::kIdle;
  const int64_t emitted = claim.emitted;
  v1::RunPassResponse tally;
  ASSIGN_OR_RETURN(const loop::Progress progress,
                   RelayClaim(std::move(claim), wide, tally));
  if (progress == loop::Progress::kDone) {
    next_step_ = began + absl::ToChronoMicroseconds(Restraint().yielding.empty()
                                                        ? CycleAfter(emitted)
                                                        : kYieldingRest);
  }
  return progress;
}

absl::StatusOr<loop::Progress> Relay::StepWide() {
  std::unique_lock lock(mutex_);
  if (wide_.empty() || wide_must_wait_) return loop::Progress::kIdle;
  const auto next =
      std::ranges::find_if(wide_, [&](const outbox::Claim& claim) {
        return !yielding_.contains(claim.by_tenant.begin()->first);
      });
  if (next == wide_.end()) {
    lock.unlock();
    absl::SleepFor(kYieldingRest);
    // An empty claim asks who yields now.
    RETURN_IF_ERROR(FanOut({}, Wide::kInTurn).status());
    return loop::Progress::kMore;
  }
  lock.unlock();

  const std::lock_guard turn(wide_turn_);
  v1::RunPassResponse tally;
  const absl::Status status = RelayClaim(*next, Wide::kInTurn, tally).status();
  lock.lock();
  wide_.erase(next);
  RETURN_IF_ERROR(status);
  return loop::Progress::kMore;
}

bool Relay::HasWide() {
  const std::lock_guard lock(mutex_);
  return !wide_.empty();
}

void Relay::ReleaseWide() {
  for (const outbox::Claim& claim : std::exchange(wide_, {}))
    outbox_.Release(claim).IgnoreError();
}

absl::StatusOr<v1::RunPassResponse> Relay::RunPass(
    const v1::RunPassRequest& request) {
  const int limit = request.limit() == 0 ? 1'000 : request.limit();
  if (limit < 0 || limit > 100'000)
    return Invalid("limit: must be from 1 to 100000");

  v1::RunPassResponse tally;
  const auto left = [&] {
    return limit - tally.relayed() - tally.failed() - tally.dead_lettered();
  };
  while (left() > 0) {
    ASSIGN_OR_RETURN(
        outbox::Claim claim,
        outbox_.Take(std::min(left(), settings_.relay_batch), Restraint()));
    if (claim.events.empty()) break;
    RETURN_IF_ERROR(
        RelayClaim(std::move(claim), Wide::kInTurn, tally).status());
  }
  return tally;
}

absl::StatusOr<loop::Progress> Relay::RelayClaim(outbox::Claim claim, Wide wide,
                                                 v1::RunPassResponse& tally) {
  RETURN_IF_ERROR(PostponeStuck(claim));
  if (claim.events.empty()) return loop::Progress::kMore;

  absl::StatusOr<loop::Progress> progress = Dispatch(claim, wide, tally);
  if (absl::IsAborted(progress.status())) {
    // The lock may be one that a wide fan-out holds, which is no tenant's
    // fault.
    std::unique_lock turn(wide_turn_, std::defer_lock);
    if (wide == Wide::kSetAside) {
      wide_must_wait_ = true;
      turn.lock();
      wide_must_wait_ = false;
    }
    progress = DispatchApart(claim, wide, tally);
  }
  // If this fails too, the claim runs out by itself.
  if (!progress.ok()) outbox_.Release(claim).IgnoreError();
  return progress;
}

// Dispatches a claim one tenant at a time, after the whole batch met a lock or
// timed out. One tenant may be the cause, and only its events are postponed.
absl::StatusOr<loop::Progress> Relay::DispatchApart(
    const outbox::Claim& claim, Wide wide, v1::RunPassResponse& tally) {
  absl::Status first_fault;
  int faults = 0;
  for (const auto& [tenant, events] : claim.by_tenant) {
    const outbox::Claim part{.token = claim.token,
                             .events = events,
                             .by_tenant = {{tenant, events}}};
    const absl::Status status = Dispatch(part, wide, tally).status();
    if (status.ok()) continue;
    first_fault.Update(Annotate(Printable(tenant), status));
    if (!absl::IsAborted(status)) break;
    const std::string error = Printable(Message(status), 1000);
    RETURN_IF_ERROR(outbox_.Postpone(part, error));
    const std::lock_guard lock(mutex_);
    stuck_[tenant] = {std::chrono::steady_clock::now() +
                          absl::ToChronoSeconds(outbox::kPostponement),
                      error};
    if (++faults == kMostStuckInBatch) break;
  }
  RETURN_IF_ERROR(first_fault);
  return loop::Progress::kMore;
}

// Takes the new events of stuck tenants out of a claim. Each would otherwise
// make its whole batch wait for the same lock.
absl::Status Relay::PostponeStuck(outbox::Claim& claim) {
  std::unique_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  std::erase_if(stuck_,
                [&](const auto& item) { return item.second.until <= now; });
  const std::map<std::string, Stuck> stuck = stuck_;
  lock.unlock();

  for (const auto& [tenant, cause] : stuck) {
    const outbox::Claim part = claim.Extract(tenant);
    if (!part.events.empty())
      RETURN_IF_ERROR(outbox_.Postpone(part, cause.error));
  }
  return absl::OkStatus();
}

absl::StatusOr<loop::Progress> Relay::Dispatch(outbox::Claim claim, Wide wide,
                                               v1::RunPassResponse& tally) {
  ASSIGN_OR_RETURN(const auto response, FanOut(claim, wide));
  tally.set_relayed(tally.relayed() + response.relayed());
  relayed_.Increment(response.relayed());
  tally.set_dead_lettered(tally.dead_lettered() + response.refused());
  dead_lettered_.Increment(response.refused());

  for (const auto& failure : response.failures()) {
    ASSIGN_OR_RETURN(const EventId event,
                     EventId::FromBytes(failure.event_id()));
    const std::string error = Printable(failure.error(), 1000);
    ASSIGN_OR_RETURN(const bool dead, outbox_.Fail(claim, event, error));
    if (dead) {
      spdlog::critical(
          "{} is dead-lettered and waits for `postern dead-letters requeue`: "
          "{}",
          event.ToString(), error);
      tally.set_dead_lettered(tally.dead_lettered() + 1);
      dead_lettered_.Increment();
    } else {
      spdlog::warn("{} failed to fan out and will be retried: {}",
                   event.ToString(), error);
      tally.set_failed(tally.failed() + 1);
      failed_.Increment();
    }
  }

  const bool all_done =
      response.relayed() + response.refused() + response.failures_size() ==
      std::ssize(claim.events);
  if (all_done)
    return claim.more ? loop::Progress::kMore : loop::Progress::kDone;
  for (const std::string& tenant : response.wide_tenants()) {
    outbox::Claim part = claim.Extract(tenant, kMostWide);
    const std::lock_guard lock(mutex_);
    if (!part.events.empty()) wide_.push_back(std::move(part));
  }
  RETURN_IF_ERROR(outbox_.Release(claim));
  return loop::Progress::kMore;
}

outbox::Restraint Relay::Restraint() {
  const std::lock_guard lock(mutex_);
  outbox::Restraint restraint{.yielding = yielding_};
  for (const outbox::Claim& claim : wide_)
    restraint.skipped.insert(claim.by_tenant.begin()->first);
  return restraint;
}

absl::StatusOr<internal::v1::FanOutResponse> Relay::FanOut(
    const outbox::Claim& claim, Wide wide) {
  internal::v1::FanOutRequest request;
  request.set_claim_token(claim.token);
  request.set_leave_wide(wide == Wide::kSetAside);
  for (const EventId& event : claim.events)
    request.add_event_ids(std::string(event.view()));

  grpc::ClientContext context;
  rpc::PrepareCall(context, settings_.relay_token,
                   2 * settings_.database_timeout);
  internal::v1::FanOutResponse response;
  RETURN_IF_ERROR(Annotate("dispatcher", rpc::FromGrpc(dispatcher_.FanOut(
                                             &context, request, &response))));
  const std::lock_guard lock(mutex_);
  yielding_ = {response.yielding_tenants().begin(),
               response.yielding_tenants().end()};
  return response;
}

absl::StatusOr<loop::Progress> LogBacklog(db::Database& db,
                                          const settings::Settings& settings) {
  const auto measure = [&](db::Transaction& tx) {
    return outbox::Measure(tx, holds::kWholeInstallation,
                           settings.reclaim_after);
  };
  ASSIGN_OR_RETURN(const v1::Backlog backlog, db.Transact(measure));
  const absl::Duration oldest = absl::Seconds(backlog.oldest_age_seconds());
  const bool worrying =
      backlog.waiting() >= 1'000 || oldest >= absl::Minutes(5);
  spdlog::log(worrying ? spdlog::level::warn : spdlog::level::debug,
              "backlog: waiting={} in_flight={} oldest={}", backlog.waiting(),
              backlog.in_flight(), DurationText(oldest));
  return loop::Progress::kDone;
}

}  // namespace postern::relay
