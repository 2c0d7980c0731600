#include "libs/common/domain/wire/retry_after.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/time/civil_time.h>

#include <algorithm>
#include <cstdint>
#include <optional>

#include "libs/common/platform/text.h"

namespace postern::wire {
namespace {

std::optional<absl::Time> ParseAs(const char* format, std::string_view text) {
  absl::Time time;
  if (!absl::ParseTime(format, ToAbsl(text), &time, nullptr))
    return std::nullopt;
  return time;
}

// A two-digit year means the latest such year at most 50 years ahead.
absl::Time InNearestCentury(absl::Time time, absl::Time now) {
  const absl::TimeZone utc = absl::UTCTimeZone();
  const absl::CivilSecond date = absl::ToCivilSecond(time, utc);
  const int64_t latest = absl::ToCivilYear(now, utc).year() + 50;
  const int64_t year = latest - (latest - date.year() % 100) % 100;
  return absl::FromCivil(
      absl::CivilSecond(year, date.month(), date.day(), date.hour(),
                        date.minute(), date.second()),
      utc);
}

// RFC 9110, section 5.6.7.
std::optional<absl::Time> ParseHttpDate(std::string_view text, absl::Time now) {
  // Whatever the format, abseil accepts "infinite-future" and stops at a NUL.
  if (text.starts_with("infinite") ||
      !std::ranges::all_of(text, absl::ascii_isprint)) {
    return std::nullopt;
  }
  if (const auto time = ParseAs("%a, %d %b %E4Y %H:%M:%S GMT", text))
    return time;
  if (const auto time = ParseAs("%A, %d-%b-%y %H:%M:%S GMT", text)) {
    return InNearestCentury(*time, now);
  }
  return ParseAs("%a %b %d %H:%M:%S %E4Y", text);
}

}  // namespace

absl::Duration ParseRetryAfter(std::string_view header, absl::Time now) {
  const std::string_view text = Trim(header);
  if (text.empty()) return absl::ZeroDuration();
  if (std::ranges::all_of(text, absl::ascii_isdigit)) {
    int64_t seconds = 0;
    return absl::SimpleAtoi(ToAbsl(text), &seconds) ? absl::Seconds(seconds)
                                                    : absl::InfiniteDuration();
  }
  return std::max(ParseHttpDate(text, now).value_or(now), now) - now;
}

}  // namespace postern::wire
