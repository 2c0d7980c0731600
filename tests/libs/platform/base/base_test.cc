#include <absl/status/statusor.h>
#include <absl/time/time.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/duration.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "tests/support/status.h"

namespace postern {
namespace {

using namespace std::string_literals;

TEST(Duration, IsReadAsPeopleTypeIt) {
  const std::pair<const char*, absl::Duration> cases[] = {
      {"0", absl::ZeroDuration()},       {"250ms", absl::Milliseconds(250)},
      {"90s", absl::Seconds(90)},        {"0.1s", absl::Milliseconds(100)},
      {"1.5h", absl::Minutes(90)},       {"1h30m", absl::Minutes(90)},
      {" 1h 30 m\n", absl::Minutes(90)}, {"30d", absl::Hours(720)},
      {"3650d", kLongestDuration}};
  for (const auto& [text, duration] : cases) {
    EXPECT_EQ(Must(ParseDuration(text)), duration) << text;
  }
}

TEST(Duration, AnUnclearOneIsRefusedWithExamples) {
  for (const char* text : {"", "90", "s", "-5s", "1h30", "5M", "1w", "1,5h",
                           "1.2.3s", "1e3s", "inf", "5 months"}) {
    EXPECT_THAT(ParseDuration(text), IsRefused("such as 250ms")) << text;
  }
}

TEST(Duration, AHugeOneIsRefusedAndDoesNotWrap) {
  for (const std::string& text : {"3650d1ms"s, std::string(400, '9') + "d"}) {
    EXPECT_THAT(ParseDuration(text), IsRefused("over the limit of 3650d"));
  }
}

TEST(Duration, IsWrittenInItsLargestUnits) {
  EXPECT_EQ(DurationText(absl::ZeroDuration()), "0s");
  EXPECT_EQ(DurationText(absl::Milliseconds(90'000'250)), "1d1h250ms");
}

RC_GTEST_PROP(Duration, ReadsBackAsWritten, ()) {
  const absl::Duration duration = absl::Milliseconds(*rc::gen::inRange<int64_t>(
      0, absl::ToInt64Milliseconds(kLongestDuration)));
  RC_ASSERT(Must(ParseDuration(DurationText(duration))) == duration);
}

const std::string kEvent = "evt_06475ef64cf3460102030405060708ff";

TEST(Ids, AnEventsIdTellsItsTime) {
  EXPECT_EQ(Must(EventId::Parse(kEvent)).time(),
            absl::FromUnixMicros(1767323045000006));
}

TEST(Ids, ADeliverysIdIsItsEventsThenItsEndpoints) {
  EXPECT_EQ((DeliveryId{Must(EventId::Parse(kEvent)), 42}.ToString()),
            "dlv_06475ef64cf3460102030405060708ff000000000000002a");
}

TEST(Ids, AreReadAsPeoplePasteThem) {
  EXPECT_EQ(Must(ParseId(kEndpointPrefix, " ep_000000000000002A\r\n")), 42);
}

TEST(Ids, AnotherKindOrShapeIsRefusedWithTheRightOne) {
  for (const std::string& text :
       {""s, kEvent.substr(4), kEvent + "0", kEvent.substr(0, 35),
        kEvent.substr(0, 35) + "g", "dlv_" + kEvent.substr(4)}) {
    EXPECT_THAT(EventId::Parse(text), IsRefused("evt_ and 32 hex digits"));
  }
  EXPECT_THAT(DeliveryId::Parse(kEvent), IsRefused("dlv_ and 48 hex digits"));
  EXPECT_THAT(EventId::FromBytes("short"), IsRefused("16 bytes"));
}

RC_GTEST_PROP(Ids, ReadBackAsWritten,
              (const std::array<char, 16>& bytes, int64_t endpoint)) {
  const DeliveryId id{{bytes}, endpoint};
  const DeliveryId read = Must(DeliveryId::Parse(id.ToString()));
  RC_ASSERT(read.event.bytes == bytes);
  RC_ASSERT(read.endpoint == endpoint);
  RC_ASSERT(Must(EventId::Parse(id.event.ToString())).bytes == bytes);
  RC_ASSERT(Must(ParseId("ep_", FormatId("ep_", endpoint))) == endpoint);
}

RC_GTEST_PROP(Ids, EventsSortAsTheirText,
              (const std::array<char, 16>& a, const std::array<char, 16>& b)) {
  const bool before = EventId{a} < EventId{b};
  RC_ASSERT(before == (EventId{a}.ToString() < EventId{b}.ToString()));
}

TEST(Ids, RandomOnesArePositiveAndDistinct) {
  std::set<int64_t> ids;
  for (int i = 0; i < 1000; ++i) ids.insert(RandomId());
  EXPECT_EQ(ids.size(), 1000);
  EXPECT_GT(*ids.begin(), 0);
}

TEST(Printable, EscapesAndShortens) {
  EXPECT_EQ(Printable("a\x1b[2J\n\0\xff"s), R"(a\x1b[2J\x0a\x00\xff)");
  EXPECT_EQ(Printable("abc", 3), "abc");
  EXPECT_EQ(Printable("abcd", 3), "abc...");
}

RC_GTEST_PROP(Printable, LeavesOnlyPrintableAscii, (const std::string& bytes)) {
  RC_ASSERT(std::ranges::all_of(Printable(bytes),
                                [](char c) { return c >= ' ' && c <= '~'; }));
}

TEST(CheckText, RefusesByNameWhatAColumnWouldCut) {
  EXPECT_TRUE(CheckText("tenant", "é'\\", 4).ok());
  EXPECT_THAT(CheckText("tenant", "ééé", 4), IsRefused("tenant: is 6 bytes"));
  EXPECT_THAT(CheckText("tenant", "a\0b"s, 4),
              IsRefused("tenant: contains a NUL"));
}

TEST(Annotate, AddsContextOnlyToAnError) {
  EXPECT_EQ(Annotate("url", absl::NotFoundError("gone")),
            absl::NotFoundError("url: gone"));
  EXPECT_EQ(Must(Annotate("url", absl::StatusOr<int>(7))), 7);
}

}  // namespace
}  // namespace postern
