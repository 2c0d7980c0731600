#include "libs/common/domain/kinds/pull/pull.h"

#include <array>

#include "libs/common/domain/events/types.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/status.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::kinds::pull {
namespace {

constexpr std::array kFeatures{kChannels};

absl::Status Configure(const Draft& draft) {
  RETURN_IF_ERROR(events::TidyTypePatterns(draft.endpoint));
  const v1::Endpoint& endpoint = draft.endpoint;
  const v1::DeliveryPolicy& policy = endpoint.policy();
  return CheckAbsent(
      kKind, {{"url", !endpoint.url().empty() || endpoint.internal()},
              {"headers", !draft.secrets.headers().empty()},
              {"wire_profile", endpoint.has_wire_profile()},
              {"policy.request_timeout", policy.has_request_timeout()},
              {"policy.breaker_threshold", policy.has_breaker_threshold()},
              {"policy.breaker_cooldown", policy.has_breaker_cooldown()}});
}

// One listener that hangs or fails must not hold up the others.
void AdjustDefaults(policy::Policy& defaults) {
  defaults.max_in_flight = 10'000;
  defaults.breaker_threshold = 0;
  defaults.receiver_sets_pace = true;
}

}  // namespace

constinit const Kind kKind{
    .number = v1::Endpoint::PULL,
    .noun = "a pull endpoint",
    .audience = Audience::kHost,
    .pulled = true,
    .features = kFeatures,
    .configure = Configure,
    .adjust_defaults = AdjustDefaults,
};

}  // namespace postern::kinds::pull
