#include "libs/common/domain/policy/blocker.h"

#include <algorithm>
#include <array>

#include "libs/common/domain/policy/health.h"

namespace postern::policy {
namespace {

// One that does not apply ends at kNever.
std::array<Blocker, 7> AllBlockers(const EndpointState& state, bool held) {
  const auto while_true = [](bool applies) {
    return applies ? absl::InfiniteFuture() : kNever;
  };
  const Health& health = state.health;
  return {{
      {Blocker::kDeleted, while_true(state.deleted)},
      {Blocker::kPaused, while_true(state.paused)},
      {Blocker::kHeld, while_true(held)},
      {Blocker::kGone, while_true(health.gone)},
      {Blocker::kBreaker,
       health.BreakerOpen(state.policy) ? health.circuit_closes_at : kNever},
      {Blocker::kRest, state.resting_until},
      {Blocker::kRateLimit,
       std::max(state.policy.rate_limit > 0 ? state.rate_clock : kNever,
                state.tenant_rate_clock)},
  }};
}

}  // namespace

std::optional<Blocker> FindBlocker(const EndpointState& state, bool held,
                                   absl::Time now) {
  for (const Blocker& blocker : AllBlockers(state, held)) {
    if (blocker.until > (blocker.cause == Blocker::kBreaker ? kNever : now))
      return blocker;
  }
  return std::nullopt;
}

absl::Time UnblockedAt(const EndpointState& state) {
  return std::max(
      state.rate_clock,
      std::ranges::max(AllBlockers(state, false), {}, &Blocker::until).until);
}

}  // namespace postern::policy
