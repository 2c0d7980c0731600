#include "libs/common/domain/policy/policy.h"

#include <absl/random/distributions.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>

#include "libs/common/platform/duration.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::policy {
namespace {

constexpr int kMostRetryDelays = 100;
constexpr double kLowestRate = 0.0001;
constexpr double kHighestRate = 1'000'000;

absl::Status CheckDuration(std::string_view field, bool present,
                           const google::protobuf::Duration& given,
                           absl::Duration least = absl::Milliseconds(1)) {
  const absl::Duration duration = FromProto(given);
  if (!present || (duration >= least && duration <= kLongestDuration))
    return absl::OkStatus();
  return Invalid("policy.{}: must be from {} to {}", field, DurationText(least),
                 DurationText(kLongestDuration));
}

absl::Status CheckCount(std::string_view field, bool present, int count,
                        int least, int most) {
  if (!present || (count >= least && count <= most)) return absl::OkStatus();
  return Invalid("policy.{}: must be from {} to {}", field, least, most);
}

absl::Status CheckTimeout(absl::Duration timeout,
                          const settings::Settings& settings) {
  if (timeout < settings.stranded_after) return absl::OkStatus();
  return Invalid(
      "request_timeout: {} must be shorter than stranded_after, which is {}",
      DurationText(timeout), DurationText(settings.stranded_after));
}

absl::Status CheckRetries(const v1::DeliveryPolicy& given) {
  RETURN_IF_ERROR(CheckDuration("retry_first_delay",
                                given.has_retry_first_delay(),
                                given.retry_first_delay()));
  RETURN_IF_ERROR(CheckDuration("retry_max_delay", given.has_retry_max_delay(),
                                given.retry_max_delay()));
  RETURN_IF_ERROR(CheckCount("max_attempts", given.has_max_attempts(),
                             given.max_attempts(), 1, 10'000));
  if (given.has_retry_first_delay() && given.has_retry_max_delay() &&
      FromProto(given.retry_first_delay()) >
          FromProto(given.retry_max_delay())) {
    return Invalid("policy.retry_first_delay: is longer than retry_max_delay");
  }
  if (given.retry_delays().empty()) return absl::OkStatus();

  if (given.has_retry_first_delay() || given.has_retry_max_delay() ||
      given.has_max_attempts()) {
    return Invalid(
        "policy.retry_delays: cannot be combined with retry_first_delay, "
        "retry_max_delay or max_attempts");
  }
  if (given.retry_delays_size() > kMostRetryDelays) {
    return Invalid("policy.retry_delays: has more than {} delays",
                   kMostRetryDelays);
  }
  for (const auto& delay : given.retry_delays())
    RETURN_IF_ERROR(CheckDuration("retry_delays", true, delay));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Policy> DefaultPolicy(const settings::Settings& settings) {
  RETURN_IF_ERROR(CheckTimeout(settings.request_timeout, settings));
  return Policy{.retry = {settings.retry_first_delay, settings.retry_max_delay,
                          settings.max_attempts},
                .request_timeout = settings.request_timeout,
                .breaker_threshold = settings.breaker_threshold,
                .breaker_cooldown = settings.breaker_cooldown,
                .give_up_after = settings.give_up_after,
                .max_in_flight = settings.max_in_flight};
}

absl::Status CheckOverrides(const v1::DeliveryPolicy& given,
                            const settings::Settings& settings) {
  RETURN_IF_ERROR(CheckRetries(given));
  RETURN_IF_ERROR(CheckDuration("request_timeout", given.has_request_timeout(),
                                given.request_timeout()));
  if (const absl::Status timeout =
          CheckTimeout(FromProto(given.request_timeout()), settings);
      !timeout.ok()) {
    return Invalid("policy.{}", Message(timeout));
  }
  RETURN_IF_ERROR(CheckCount("breaker_threshold", given.has_breaker_threshold(),
                             given.breaker_threshold(), 0, 1'000'000));
  RETURN_IF_ERROR(CheckDuration("breaker_cooldown",
                                given.has_breaker_cooldown(),
                                given.breaker_cooldown()));
  RETURN_IF_ERROR(CheckDuration("give_up_after", given.has_give_up_after(),
                                given.give_up_after(), absl::ZeroDuration()));
  RETURN_IF_ERROR(CheckCount("max_in_flight", given.has_max_in_flight(),
                             given.max_in_flight(), 1, 10'000));
  const double rate = given.rate_limit();
  if (rate == 0 || (rate >= kLowestRate && rate <= kHighestRate))
    return absl::OkStatus();
  return Invalid("policy.rate_limit: must be 0, or from {} to {:.0f}",
                 kLowestRate, kHighestRate);
}

Policy Override(Policy policy, const v1::DeliveryPolicy& given) {
  RetryPolicy& retry = policy.retry;
  if (given.has_retry_first_delay()) {
    retry.first_delay = FromProto(given.retry_first_delay());
    // The installation's cap does not undo what the endpoint asked for.
    retry.max_delay = std::max(retry.max_delay, retry.first_delay);
  }
  if (given.has_retry_max_delay())
    retry.max_delay = FromProto(given.retry_max_delay());
  if (given.has_max_attempts()) retry.max_attempts = given.max_attempts();
  if (!given.retry_delays().empty()) {
    for (const auto& delay : given.retry_delays())
      retry.delays.push_back(FromProto(delay));
    retry.max_delay = std::ranges::max(retry.delays);
    retry.max_attempts = given.retry_delays_size() + 1;
  }

  if (given.has_request_timeout())
    policy.request_timeout = FromProto(given.request_timeout());
  if (given.has_breaker_threshold())
    policy.breaker_threshold = given.breaker_threshold();
  if (given.has_breaker_cooldown())
    policy.breaker_cooldown = FromProto(given.breaker_cooldown());
  if (given.has_give_up_after())
    policy.give_up_after = FromProto(given.give_up_after());
  if (given.has_max_in_flight()) policy.max_in_flight = given.max_in_flight();
  policy.rate_limit = given.rate_limit();
  return policy;
}

absl::Duration RetryDelay(const RetryPolicy& policy, int failures,
                          absl::Duration asked, absl::BitGenRef random) {
  // Durations saturate, so no count of failures overflows.
  const absl::Duration scheduled =
      policy.delays.empty()
          ? policy.first_delay * std::exp2(failures - 1)
          : policy.delays[std::min<size_t>(failures, policy.delays.size()) - 1];
  return std::min(std::max(scheduled, asked), policy.max_delay) *
         absl::Uniform(random, 1.0, 1.1);
}

}  // namespace postern::policy
