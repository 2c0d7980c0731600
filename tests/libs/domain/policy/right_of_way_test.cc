#include "libs/common/domain/policy/right_of_way.h"

#include <absl/time/time.h>
#include <gtest/gtest.h>

#include <string>

namespace postern {
namespace {

using policy::Tenants;

constexpr absl::Duration kTick = absl::Milliseconds(100);

// A flood that has been served for a while, and a clock.
struct Flooded : testing::Test {
  Flooded() {
    for (int i = 0; i < 100; ++i) Tick("flood", 300);
  }

  // One lease. Returns who yields after it.
  Tenants Tick(const std::string& tenant, int deliveries) {
    now += kTick;
    right_of_way.OnLeased(tenant, deliveries, now);
    return right_of_way.Yielding(now);
  }

  policy::RightOfWay right_of_way;
  absl::Time now = absl::FromUnixSeconds(1'800'000'000);
};

TEST_F(Flooded, ItYieldsToABurstUntilThatHasEnded) {
  EXPECT_EQ(Tick("flood", 300), Tenants());
  for (int i = 0; i < 30; ++i) EXPECT_EQ(Tick("burst", 64), Tenants{"flood"});
  now += absl::Seconds(1);
  EXPECT_EQ(Tick("flood", 300), Tenants());
}

TEST_F(Flooded, ABurstShowsInAClaimBeforeAnyOfItIsLeased) {
  right_of_way.OnClaimed("trickle", 5, now);
  EXPECT_EQ(right_of_way.Yielding(now), Tenants());
  right_of_way.OnClaimed("burst", 250, now);
  EXPECT_EQ(right_of_way.Yielding(now), Tenants{"flood"});
}

TEST_F(Flooded, ATenantThatIsNeverBehindCannotSpendTheCredit) {
  int yielded = 0;
  for (int i = 0; i < 300; ++i) {
    if (i % 25 == 0) right_of_way.OnClaimed("pulsing", 64, now);
    yielded += static_cast<int>(Tick("flood", 300).size());
  }
  EXPECT_LE(yielded, 10);
}

TEST_F(Flooded, ItDoesNotYieldToATenantWhoseReceiverSetsThePace) {
  for (int i = 0; i < 10; ++i) EXPECT_EQ(Tick("slow", 2), Tenants());
}

TEST_F(Flooded, ASecondFloodSoonSharesEvenly) {
  EXPECT_EQ(Tick("second", 1'000), Tenants{"flood"});
  for (int i = 0; i < 20; ++i) Tick("second", 1'000);
  EXPECT_EQ(Tick("second", 1'000), Tenants());
}

TEST_F(Flooded, EndlessBurstsTakeAFifthOfItsTimeAndNeverLong) {
  absl::Duration yielded;
  absl::Duration stretch;
  for (int i = 0; i < 10'000; ++i) {
    if (Tick("burst" + std::to_string(i / 10), 64).contains("flood")) {
      yielded += kTick;
      stretch += kTick;
      ASSERT_LE(stretch, policy::RightOfWay::kLongestYield);
    } else {
      stretch = {};
      right_of_way.OnLeased("flood", 300, now);
    }
  }
  EXPECT_NEAR(absl::FDivDuration(yielded, 10'000 * kTick), 0.2, 0.01);
}

TEST_F(Flooded, ItIsForgottenOnceItHasEnded) {
  now += absl::Seconds(3);
  EXPECT_EQ(right_of_way.Yielding(now), Tenants());
  EXPECT_EQ(Tick("burst", 64), Tenants());
}

}  // namespace
}  // namespace postern
