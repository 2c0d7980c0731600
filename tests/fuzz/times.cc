// Each line of the input is read as a duration, as a Retry-After header, and as
// a time on the command line.

#include <absl/time/clock.h>
#include <absl/time/time.h>

#include <optional>
#include <string>
#include <string_view>

#include "cli/request.h"
#include "libs/common/domain/wire/retry_after.h"
#include "libs/common/platform/duration.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/text.h"
#include "postern/v1/endpoint.pb.h"
#include "tests/fuzz/fuzz.h"

namespace postern::fuzz {
namespace {

constexpr absl::Time kYear2026 = absl::FromUnixSeconds(1'767'225'600);
constexpr absl::Time kYear10000 = absl::FromUnixSeconds(253'402'300'800);

void CheckDuration(const std::string& text) {
  const auto duration = ParseDuration(text);
  if (!duration.ok()) return;
  REQUIRE(*duration >= absl::ZeroDuration() && *duration <= kLongestDuration);
  const auto again = ParseDuration(DurationText(*duration));
  REQUIRE(again.ok() &&
          *again == absl::Trunc(*duration, absl::Milliseconds(1)));
  REQUIRE(!ParseDuration("-" + text).ok());
}

void CheckRetryAfter(const std::string& text) {
  const absl::Duration wait = wire::ParseRetryAfter(text, kYear2026);
  REQUIRE(wait >= absl::ZeroDuration());
  if (wait == absl::InfiniteDuration())
    REQUIRE(Trim(text).find_first_not_of("0123456789") == std::string::npos);
  if (kYear2026 + wait >= kYear10000) return;

  const auto as_date = [&](const char* format) {
    return wire::ParseRetryAfter(
        absl::FormatTime(format, kYear2026 + wait, absl::UTCTimeZone()),
        kYear2026);
  };
  REQUIRE(wire::ParseRetryAfter(std::to_string(absl::ToInt64Seconds(wait)),
                                kYear2026) == wait);
  REQUIRE(as_date("%a, %d %b %Y %H:%M:%S GMT") == wait);
  REQUIRE(as_date("%a %b %e %H:%M:%S %Y") == wait);
  // A year of two digits reaches only 50 years ahead.
  if (wait < absl::Hours(24 * 365 * 50))
    REQUIRE(as_date("%A, %d-%b-%y %H:%M:%S GMT") == wait);
}

// Any message with a time in it would do as the request.
std::optional<absl::Time> ReadFlag(const std::string& text, cli::Form form) {
  const cli::Parameter flag{"--at", "TIME", "created_at", "", form};
  v1::Endpoint request;
  if (!cli::FillRequest({.given = {{flag, {text}}}}, request).ok())
    return std::nullopt;
  return FromProto(request.created_at());
}

void CheckFlag(const std::string& text, cli::Form form) {
  const std::optional<absl::Time> time = ReadFlag(text, form);
  const auto length = ParseDuration(text);
  if (length.ok()) {
    const absl::Duration offset =
        form == cli::Form::kPastTime ? -*length : *length;
    REQUIRE(time && absl::ToUnixMicros(*time) ==
                        absl::ToUnixMicros(kYear2026 + offset));
  }
  if (!time) return;
  REQUIRE(*time >= absl::UnixEpoch() && *time < kYear10000);
  REQUIRE(ReadFlag(absl::FormatTime(*time, absl::FixedTimeZone(-5 * 3600)),
                   form) == time);
}

void Run(std::string_view input) {
  while (!input.empty()) {
    const std::string line(TakeUntil('\n', input));
    CheckDuration(line);
    CheckRetryAfter(line);
    // An argument cannot hold a NUL.
    if (line.find('\0') != std::string::npos) continue;
    CheckFlag(line, cli::Form::kValue);
    CheckFlag(line, cli::Form::kPastTime);
  }
}

}  // namespace
}  // namespace postern::fuzz

// This takes the place of abseil's clock, so that every run is the same.
absl::Time absl::Now() { return postern::fuzz::kYear2026; }

FUZZ_TARGET(postern::fuzz::Run)
