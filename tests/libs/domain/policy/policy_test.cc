#include "libs/common/domain/policy/policy.h"

#include <absl/random/random.h>
#include <absl/time/time.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include "libs/common/domain/events/types.h"
#include "libs/common/domain/policy/shares.h"
#include "libs/common/platform/settings/settings.h"
#include "postern/v1/endpoint.pb.h"
#include "tests/support/status.h"

namespace postern {
namespace {

using absl::Minutes;
using absl::Seconds;

policy::Policy Defaults() {
  return Must(policy::DefaultPolicy(settings::DefaultSettings()));
}

absl::Duration Delay(const policy::RetryPolicy& policy, int failures,
                     absl::Duration asked = {}) {
  absl::InsecureBitGen random;
  return policy::RetryDelay(policy, failures, asked, random);
}

auto IsJittered(absl::Duration delay) {
  return testing::AllOf(testing::Ge(delay), testing::Le(delay * 1.1));
}

TEST(RetryDelay, DoublesFromTwoMinutesToAnHour) {
  int failures = 0;
  for (const int minutes : {2, 4, 8, 16, 32, 60, 60}) {
    EXPECT_THAT(Delay(Defaults().retry, ++failures),
                IsJittered(Minutes(minutes)));
  }
  EXPECT_THAT(Delay(Defaults().retry, 10'000), IsJittered(Minutes(60)));
}

TEST(RetryDelay, RetryAfterLengthensUpToTheCapAndNeverShortens) {
  EXPECT_THAT(Delay(Defaults().retry, 1, Seconds(1)), IsJittered(Minutes(2)));
  EXPECT_THAT(Delay(Defaults().retry, 1, Minutes(30)), IsJittered(Minutes(30)));
  EXPECT_THAT(Delay(Defaults().retry, 1, absl::InfiniteDuration()),
              IsJittered(Minutes(60)));
}

TEST(RetryDelay, SpreadsFailuresThatCameTogether) {
  std::set<int64_t> seconds;
  for (int i = 0; i < 1'000; ++i)
    seconds.insert(absl::ToInt64Seconds(Delay(Defaults().retry, 9)));
  EXPECT_GT(seconds.size(), 200);
}

TEST(RetryDelay, AListIsTheWholeSchedule) {
  v1::DeliveryPolicy given;
  for (const int seconds : {5, 7'200, 30})
    given.add_retry_delays()->set_seconds(seconds);
  const policy::RetryPolicy retry = policy::Override(Defaults(), given).retry;
  EXPECT_EQ(retry.max_attempts, 4);
  EXPECT_THAT(Delay(retry, 1), IsJittered(Seconds(5)));
  EXPECT_THAT(Delay(retry, 2), IsJittered(Seconds(7'200)));
  EXPECT_THAT(Delay(retry, 3), IsJittered(Seconds(30)));
}

RC_GTEST_PROP(RetryDelay, StaysBetweenTheFirstDelayAndTheCap, ()) {
  const absl::Duration first =
      absl::Milliseconds(*rc::gen::inRange(1, 1'000'000'000));
  const policy::RetryPolicy policy{first, first * *rc::gen::inRange(1, 1'000)};
  const absl::Duration delay = Delay(policy, *rc::gen::inRange(1, 10'001),
                                     Seconds(*rc::gen::arbitrary<int64_t>()));
  RC_ASSERT(delay >= first && delay <= policy.max_delay * 1.1);
}

TEST(Overrides, AreRefusedByName) {
  const auto check = [](auto change) {
    v1::DeliveryPolicy given;
    change(given);
    return policy::CheckOverrides(given, settings::DefaultSettings());
  };
  EXPECT_TRUE(check([](auto& p) { p.mutable_give_up_after(); }).ok());
  EXPECT_THAT(check([](auto& p) { p.mutable_retry_first_delay(); }),
              IsRefused("policy.retry_first_delay"));
  EXPECT_THAT(
      check([](auto& p) { p.mutable_request_timeout()->set_seconds(60); }),
      IsRefused("stranded_after"));
  EXPECT_THAT(check([](auto& p) { p.set_max_attempts(0); }),
              IsRefused("policy.max_attempts"));
  EXPECT_THAT(check([](auto& p) { p.set_rate_limit(std::nan("")); }),
              IsRefused("policy.rate_limit"));
}

TEST(TypePatterns, APrefixEndsAtADot) {
  EXPECT_TRUE(events::TypeMatches("invoice.*", "invoice.line.added"));
  EXPECT_FALSE(events::TypeMatches("invoice.*", "invoices.paid"));
  EXPECT_FALSE(events::TypeMatches("invoice.*", "invoice"));
  for (const char* bad : {"", "invoice*", "*.paid", "a.*.b", "a b", "**"}) {
    EXPECT_THAT(events::CheckTypePattern(bad), IsRefused("is not a type"))
        << bad;
  }
}

RC_GTEST_PROP(TypePatterns, OnlyAPatternThatNamesThemMatchesOwnTypes, ()) {
  const auto words =
      rc::gen::element<std::string>("postern", "post", "a", ".", "*", " ");
  const auto text = rc::gen::map(
      rc::gen::resize(4, rc::gen::container<std::vector<std::string>>(words)),
      [](const auto& parts) {
        return std::accumulate(parts.begin(), parts.end(), std::string());
      });
  const std::string pattern = *text;
  const std::string type = "postern." + *text;
  if (events::CheckTypePattern(pattern).ok() &&
      events::TypeMatches(pattern, type))
    RC_ASSERT(events::IsSystemType(pattern));
  if (events::IsTypeName(pattern))
    RC_ASSERT(events::TypeMatches(pattern, pattern) &&
              events::TypeMatches(pattern + ".*", pattern + ".x"));
}

RC_GTEST_PROP(FairShares, WastesNothingAndFavoursNobody, ()) {
  const auto wants =
      *rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 100));
  const int total = *rc::gen::inRange(0, 2'000);
  const std::vector<int> shares = policy::FairShares(wants, total);
  RC_ASSERT(std::reduce(shares.begin(), shares.end()) ==
            std::min(total, std::reduce(wants.begin(), wants.end())));
  for (size_t i = 0; i < wants.size(); ++i) {
    RC_ASSERT(shares[i] <= wants[i]);
    if (shares[i] < wants[i])
      RC_ASSERT(std::ranges::max(shares) <= shares[i] + 1);
  }
}

}  // namespace
}  // namespace postern
