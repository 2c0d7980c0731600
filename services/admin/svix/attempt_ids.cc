#include "services/admin/svix/attempt_ids.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <cstdint>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::admin {

std::string FormatAttemptId(const deliveries::AttemptSummary& attempt) {
  return fmt::format("atmpt_{:014x}{:016x}{:012x}{:08x}",
                     absl::ToUnixMicros(attempt.started_at), attempt.endpoint,
                     attempt.sequence, attempt.number);
}

std::optional<deliveries::AttemptSummary> ParseAttemptId(std::string_view id) {
  std::string_view rest = id;
  const auto take = [&](size_t digits) {
    int64_t number = 0;
    const bool read =
        absl::SimpleHexAtoi(ToAbsl(rest.substr(0, digits)), &number);
    rest.remove_prefix(std::min(digits, rest.size()));
    return read && number > 0 ? number : 0;
  };
  take(std::string_view("atmpt_").size());
  const deliveries::AttemptSummary attempt{absl::FromUnixMicros(take(14)),
                                           take(16), take(12),
                                           static_cast<int>(take(8))};
  if (FormatAttemptId(attempt) != id) return std::nullopt;
  return attempt;
}

}  // namespace postern::admin
