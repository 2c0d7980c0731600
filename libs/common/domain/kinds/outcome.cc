#include "libs/common/domain/kinds/outcome.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "libs/common/domain/wire/retry_after.h"
#include "libs/common/platform/text.h"

namespace postern::kinds {
namespace {

constexpr size_t kMaxResponseBytes = 4'096;
constexpr size_t kMaxResponseHeaderBytes = 1'024;

}  // namespace

policy::Attempt Interpret(const internal::v1::Outcome& outcome,
                          absl::Time now) {
  using internal::v1::Outcome;
  policy::Attempt attempt{
      .duration = absl::Milliseconds(std::max(outcome.duration_ms(), 0))};
  if (outcome.kind() == Outcome::ACKNOWLEDGED) return attempt;
  if (outcome.kind() == Outcome::ANSWERED) {
    attempt.status_code = std::clamp(outcome.status_code(), 0, 999);
    attempt.response =
        std::string_view(outcome.response()).substr(0, kMaxResponseBytes);
    attempt.response_headers = std::string_view(outcome.response_headers())
                                   .substr(0, kMaxResponseHeaderBytes);
    if (attempt.status_code / 100 == 2) return attempt;
    attempt.error = fmt::format("HTTP {}", attempt.status_code);
  } else {
    attempt.refused = outcome.kind() == Outcome::REFUSED;
    attempt.unfit = outcome.kind() == Outcome::UNFIT;
    attempt.throttled = outcome.throttled();
    attempt.error =
        outcome.error().empty() ? "no answer" : Printable(outcome.error(), 500);
  }
  attempt.retry_after = wire::ParseRetryAfter(outcome.retry_after(), now);
  return attempt;
}

}  // namespace postern::kinds
