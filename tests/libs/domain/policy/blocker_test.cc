#include "libs/common/domain/policy/blocker.h"

#include <absl/time/time.h>
#include <gtest/gtest.h>

#include <optional>

#include "libs/common/domain/policy/endpoint_state.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/settings/settings.h"
#include "tests/support/status.h"

namespace postern {
namespace {

using policy::Blocker;

constexpr absl::Time kNow = absl::FromUnixSeconds(1'800'000'000);

policy::EndpointState Busy() {
  return {.policy = Must(policy::DefaultPolicy(settings::DefaultSettings())),
          .ready = 100};
}

TEST(Blocker, EachIsNamedOnceThoseBeforeItAreGone) {
  policy::EndpointState state = Busy();
  state.deleted = state.paused = state.health.gone = true;
  state.health.circuit_opened_at = kNow;
  state.health.circuit_closes_at = kNow + absl::Seconds(3);
  state.resting_until = kNow + absl::Seconds(2);
  state.policy.rate_limit = 1;
  state.rate_clock = kNow + absl::Seconds(1);
  bool held = true;
  const auto expect = [&](Blocker::Cause cause, absl::Time until) {
    const std::optional<Blocker> found = policy::FindBlocker(state, held, kNow);
    ASSERT_TRUE(found.has_value());
    EXPECT_EQ(found->cause, cause);
    EXPECT_EQ(found->until, until);
    EXPECT_EQ(state.RunAt(), until);
    EXPECT_EQ(state.Room(kNow), 0);
  };

  expect(Blocker::kDeleted, absl::InfiniteFuture());
  state.deleted = false;
  expect(Blocker::kPaused, absl::InfiniteFuture());
  state.paused = false;
  expect(Blocker::kHeld, absl::InfiniteFuture());
  held = false;
  expect(Blocker::kGone, absl::InfiniteFuture());
  state.health.gone = false;
  expect(Blocker::kBreaker, kNow + absl::Seconds(3));
  state.OnSuccess(kNow);
  expect(Blocker::kRest, kNow + absl::Seconds(2));
  state.resting_until = kNow;
  expect(Blocker::kRateLimit, kNow + absl::Seconds(1));
  state.rate_clock = kNow;
  EXPECT_FALSE(policy::FindBlocker(state, held, kNow).has_value());
  EXPECT_GT(state.Room(kNow), 0);
}

TEST(Blocker, ABreakerIsNamedUntilItsProbeHasSucceeded) {
  policy::EndpointState state = Busy();
  state.health.circuit_opened_at = state.health.circuit_closes_at =
      kNow - absl::Hours(1);
  EXPECT_EQ(state.Room(kNow), 1);
  EXPECT_EQ(policy::FindBlocker(state, false, kNow).value().cause,
            Blocker::kBreaker);
}

}  // namespace
}  // namespace postern
