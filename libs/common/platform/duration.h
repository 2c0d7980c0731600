#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <string>
#include <string_view>

namespace postern {

// Ten years. No setting may be longer, so adding one to a time cannot overflow.
inline constexpr absl::Duration kLongestDuration = absl::Hours(24 * 3650);

// Reads `250ms`, `90s`, `1.5h`, `1h30m` or `30d`. A number needs a unit,
// unless it is 0. Negative durations are refused.
absl::StatusOr<absl::Duration> ParseDuration(std::string_view text);

// Writes a duration as ParseDuration reads it, to the millisecond.
std::string DurationText(absl::Duration duration);

}  // namespace postern
