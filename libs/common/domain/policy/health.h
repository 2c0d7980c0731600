#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "libs/common/domain/policy/policy.h"

namespace postern::policy {

inline constexpr absl::Time kNever = absl::InfinitePast();

// What a failure or a success did that an operator would want to hear of.
enum class HealthChange : uint8_t {
  kNone,
  kBreakerOpened,
  kBreakerClosed,
  kGone
};

// What has been observed of a receiver. postern.v1.EndpointHealth describes the
// fields.
struct Health {
  int consecutive_failures = 0;
  absl::Time failing_since = kNever;
  absl::Time circuit_opened_at = kNever;
  absl::Time circuit_closes_at = kNever;
  absl::Time last_success_at = kNever;
  std::string last_error;
  bool gone = false;

  // The breaker stays open past `circuit_closes_at`, until a probe succeeds.
  bool BreakerOpen(const Policy& policy) const {
    return policy.breaker_threshold > 0 && circuit_opened_at != kNever;
  }

  bool operator==(const Health&) const = default;

  HealthChange OnSuccess(absl::Time now);

  // `status_code` is 0 if the receiver did not answer.
  HealthChange OnFailure(int status_code, std::string_view error,
                         const Policy& policy, absl::Time now);
};

}  // namespace postern::policy
