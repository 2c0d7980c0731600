#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <optional>

#include "libs/common/domain/policy/endpoint_state.h"

namespace postern::policy {

// A reason why nothing can be sent to an endpoint.
struct Blocker {
  // Those that need a person come before those that time will end.
  enum Cause : uint8_t {
    kDeleted,
    kPaused,
    kHeld,
    kGone,
    kBreaker,
    kRest,
    kRateLimit
  };

  Cause cause;
  // InfiniteFuture if time alone will not end it.
  absl::Time until;
};

// The first reason why the endpoint cannot be sent to now. `held` is whether a
// hold covers it. A breaker counts until a probe has succeeded.
std::optional<Blocker> FindBlocker(const EndpointState& state, bool held,
                                   absl::Time now);

// When the last of its blockers ends. Holds are left out, since they are not in
// the endpoint's state, and leases look for them.
absl::Time UnblockedAt(const EndpointState& state);

}  // namespace postern::policy
