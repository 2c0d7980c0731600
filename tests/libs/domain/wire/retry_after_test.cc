#include "libs/common/domain/wire/retry_after.h"

#include <absl/time/time.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

namespace postern {
namespace {

using namespace std::string_literals;

absl::Time Utc(int year, int month, int day, int hour = 0, int minute = 0) {
  return absl::FromCivil(absl::CivilMinute(year, month, day, hour, minute),
                         absl::UTCTimeZone());
}

const absl::Time kNow = Utc(1994, 11, 6, 8, 49);

TEST(RetryAfter, ReadsSeconds) {
  EXPECT_EQ(wire::ParseRetryAfter("120", kNow), absl::Minutes(2));
  EXPECT_EQ(wire::ParseRetryAfter(" 007\r\n", kNow), absl::Seconds(7));
  EXPECT_EQ(wire::ParseRetryAfter(std::string(40, '9'), kNow),
            absl::InfiniteDuration());
}

TEST(RetryAfter, ReadsRfc9110sThreeDates) {
  for (const char* date :
       {"Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT",
        "Sun Nov  6 08:49:37 1994"}) {
    EXPECT_EQ(wire::ParseRetryAfter(date, kNow), absl::Seconds(37)) << date;
    EXPECT_EQ(wire::ParseRetryAfter(date, kNow + absl::Minutes(1)),
              absl::ZeroDuration());
  }
}

TEST(RetryAfter, ATwoDigitYearIsAtMost50YearsAhead) {
  const absl::Time now = Utc(2030, 1, 1);
  EXPECT_EQ(wire::ParseRetryAfter("Monday, 01-Jan-80 00:00:00 GMT", now),
            Utc(2080, 1, 1) - now);
  EXPECT_EQ(wire::ParseRetryAfter("Thursday, 01-Jan-81 00:00:00 GMT", now),
            absl::ZeroDuration());
}

TEST(RetryAfter, AnythingElseAsksForNoWait) {
  for (const std::string& header : std::vector<std::string>{
           "", "-5", "+5", "1.5", "1e3", "5s", "5, 5", "0x10", "5\0"s, "soon",
           "infinite-future", "2030-01-01T00:00:00Z",
           "Thu, 31 Feb 2030 00:00:00 GMT", "Tue, 01 Jan 2030 24:00:00 GMT",
           "Tue, 01 Jan 2030 00:00:00 PST",
           "Tue, 01 Jan 2030 00:00:00 GMT\0x"s}) {
    EXPECT_EQ(wire::ParseRetryAfter(header, kNow), absl::ZeroDuration())
        << header;
  }
}

RC_GTEST_PROP(RetryAfter, EveryFormAsksForTheSameWait, (uint32_t unix_time)) {
  const absl::Time now = absl::FromUnixSeconds(unix_time);
  const int seconds = *rc::gen::inRange(0, 1'000'000'000);
  const absl::Duration wait = absl::Seconds(seconds);
  RC_ASSERT(wire::ParseRetryAfter(std::to_string(seconds), now) == wait);
  for (const char* format :
       {"%a, %d %b %Y %H:%M:%S GMT", "%A, %d-%b-%y %H:%M:%S GMT",
        "%a %b %e %H:%M:%S %Y"}) {
    const std::string date =
        absl::FormatTime(format, now + wait, absl::UTCTimeZone());
    RC_ASSERT(wire::ParseRetryAfter(date, now) == wait);
  }
}

RC_GTEST_PROP(RetryAfter, NoHeaderAsksForANegativeWait,
              (const std::string& noise)) {
  std::string header = "Sun, 06 Nov 1994 08:49:00 GMT";
  header.replace(*rc::gen::inRange<size_t>(0, header.size()), 1, noise);
  RC_ASSERT(wire::ParseRetryAfter(header, kNow) >= absl::ZeroDuration());
}

}  // namespace
}  // namespace postern
