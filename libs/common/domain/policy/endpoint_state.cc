#include "libs/common/domain/policy/endpoint_state.h"

#include <algorithm>
#include <utility>

#include "libs/common/domain/policy/blocker.h"
#include "libs/common/domain/policy/rate.h"

namespace postern::policy {
namespace {

constexpr absl::Duration kRest = absl::Seconds(1);
constexpr absl::Duration kLongWait = absl::Seconds(5);

int64_t FreeSlots(const EndpointState& state) {
  if (state.bytes_in_flight >= kEnoughBytesInFlight) return 0;
  const int limit = state.health.BreakerOpen(state.policy)
                        ? 1
                        : std::min(state.window, state.policy.max_in_flight);
  return std::min<int64_t>(state.ready, limit - state.in_flight);
}

}  // namespace

absl::Time EndpointState::RunAt() const {
  return FreeSlots(*this) > 0 ? UnblockedAt(*this) : absl::InfiniteFuture();
}

int EndpointState::Room(absl::Time now) const {
  if (now < RunAt()) return 0;
  return static_cast<int>(std::min(
      FreeSlots(*this), Rate{policy.rate_limit, rate_clock}.Room(now)));
}

bool EndpointState::AwaitsOutcomes() const {
  return ready > 0 || health.consecutive_failures > 0 ||
         2 * in_flight > std::min(window, policy.max_in_flight) ||
         2 * bytes_in_flight > kEnoughBytesInFlight;
}

bool EndpointState::Hopeless(absl::Time now) const {
  return !paused && health.failing_since != kNever &&
         policy.give_up_after > absl::ZeroDuration() &&
         health.failing_since + policy.give_up_after <= now;
}

void EndpointState::AddReady(int64_t sequence) {
  head = ready++ == 0 ? sequence : std::min(head, sequence);
}

void EndpointState::OnLeased(int64_t sequence, int payload_bytes,
                             absl::Time now, bool overtakes) {
  --ready;
  ++in_flight;
  if (!policy.receiver_sets_pace) bytes_in_flight += payload_bytes;
  // A probe need not be the first in the queue.
  if (!overtakes && !health.BreakerOpen(policy)) head = sequence + 1;
  rate_clock = Rate{policy.rate_limit, rate_clock}.After(now);
}

void EndpointState::OnLeaseEnded(int payload_bytes) {
  --in_flight;
  if (!policy.receiver_sets_pace) bytes_in_flight -= payload_bytes;
}

HealthChange EndpointState::OnSuccess(absl::Time now) {
  window = std::min(window + 1, policy.max_in_flight);
  return health.OnSuccess(now);
}

HealthChange EndpointState::OnFailure(int status_code, std::string_view error,
                                      absl::Time now,
                                      absl::Duration retry_after) {
  const bool overloaded =
      status_code == 429 || status_code == 502 || status_code == 504;
  // Answers that arrive during a rest tell nothing new.
  if ((overloaded || status_code == 0) && now >= resting_until &&
      !policy.receiver_sets_pace) {
    window = std::max(1, std::min(window, policy.max_in_flight) / 2);
    if (overloaded) Rest(now);
  }
  // With these two, Retry-After speaks of the receiver, and not of one request.
  if ((status_code == 429 || status_code == 503) &&
      retry_after > absl::ZeroDuration())
    resting_until = std::max(
        resting_until, now + std::min(retry_after, policy.retry.max_delay));
  return health.OnFailure(status_code, error, policy, now);
}

// Endpoints that hang together, as in one provider's outage, also time out
// together, and would all connect again at once. Their ids are random, and
// spread that over a fifth of the time that they have waited.
void EndpointState::OnHang(absl::Duration waited, absl::Time now) {
  if (waited < kLongWait || health.consecutive_failures < 2) return;
  resting_until =
      std::max(resting_until, now + waited / 5 * (endpoint & 1023) / 1024);
}

void EndpointState::Rest(absl::Time now) {
  resting_until = std::max(resting_until, now + kRest);
}

void EndpointState::SetPaused(bool pause, absl::Time now) {
  // The receiver may have been mended meanwhile, and must get its chance.
  if (paused && !pause && health.failing_since != kNever)
    health.failing_since = now;
  paused = pause;
}

void EndpointState::SetPolicy(Policy stored) {
  policy = std::move(stored);
  if (policy.receiver_sets_pace) window = policy.max_in_flight;
}

void EndpointState::ChangePolicy(Policy changed, absl::Time now) {
  // A wait that the old rate imposed does not outlive it.
  if (changed.rate_limit != policy.rate_limit)
    rate_clock = std::min(rate_clock, now);
  if (changed.breaker_threshold == 0)
    health.circuit_opened_at = health.circuit_closes_at = kNever;
  SetPolicy(std::move(changed));
}

void EndpointState::ResetHealth() {
  health = {.last_success_at = health.last_success_at};
  if (!policy.receiver_sets_pace) window = kFirstWindow;
  resting_until = kNever;
}

}  // namespace postern::policy
