#pragma once

#include <absl/random/bit_gen_ref.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <vector>

#include "libs/common/platform/settings/settings.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::policy {

struct RetryPolicy {
  absl::Duration first_delay;
  absl::Duration max_delay;
  int max_attempts = 0;

  // If there are any, they are the schedule, and `max_delay` is the longest.
  std::vector<absl::Duration> delays;
};

// How one endpoint is treated. Zero turns the breaker, giving up and the rate
// limit off.
struct Policy {
  RetryPolicy retry;
  absl::Duration request_timeout;
  int breaker_threshold = 0;
  absl::Duration breaker_cooldown;
  absl::Duration give_up_after;
  int max_in_flight = 0;
  double rate_limit = 0;
  // The receiver asks for work, so Postern needs no window and no bound on the
  // bytes that are out.
  bool receiver_sets_pace = false;
};

// The policy of an endpoint that overrides nothing. Refuses settings that
// contradict each other.
absl::StatusOr<Policy> DefaultPolicy(const settings::Settings& settings);

// Accepts an endpoint's overrides. An error names the field.
absl::Status CheckOverrides(const v1::DeliveryPolicy& given,
                            const settings::Settings& settings);

Policy Override(Policy policy, const v1::DeliveryPolicy& given);

// The wait after a delivery's failed attempt number `failures`. `asked`, from
// Retry-After, can lengthen it up to the cap. Jitter comes after the cap, so a
// long outage does not line retries up.
absl::Duration RetryDelay(const RetryPolicy& policy, int failures,
                          absl::Duration asked, absl::BitGenRef random);

}  // namespace postern::policy
