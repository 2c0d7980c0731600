#include "libs/common/domain/policy/health.h"

#include <limits>
#include <utility>

namespace postern::policy {

HealthChange Health::OnSuccess(absl::Time now) {
  last_success_at = now;
  consecutive_failures = 0;
  if (!gone) failing_since = kNever;
  circuit_closes_at = kNever;
  return std::exchange(circuit_opened_at, kNever) == kNever
             ? HealthChange::kNone
             : HealthChange::kBreakerClosed;
}

HealthChange Health::OnFailure(int status_code, std::string_view error,
                               const Policy& policy, absl::Time now) {
  last_error = error;
  if (failing_since == kNever) failing_since = now;
  const bool was_open = BreakerOpen(policy);
  // A 429 cannot open the breaker, but a probe that gets one has not succeeded.
  if (status_code == 429 && !was_open) return HealthChange::kNone;

  if (status_code != 429 &&
      consecutive_failures < std::numeric_limits<int>::max())
    ++consecutive_failures;
  if (status_code == 410 || gone)
    return std::exchange(gone, true) ? HealthChange::kNone
                                     : HealthChange::kGone;

  // Requests that were already out when it opened do not prolong the wait.
  const bool trips = was_open
                         ? now >= circuit_closes_at
                         : policy.breaker_threshold > 0 &&
                               consecutive_failures >= policy.breaker_threshold;
  if (!trips) return HealthChange::kNone;
  circuit_opened_at = now;
  circuit_closes_at = now + policy.breaker_cooldown;
  return was_open ? HealthChange::kNone : HealthChange::kBreakerOpened;
}

}  // namespace postern::policy
