#include "libs/common/domain/policy/endpoint_state.h"

#include <absl/time/time.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <vector>

#include "libs/common/domain/policy/health.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/settings/settings.h"
#include "tests/support/status.h"

namespace postern {
namespace {

using absl::Seconds;

// A state with endless work, and a clock.
struct Busy {
  policy::EndpointState state{
      .policy = Must(policy::DefaultPolicy(settings::DefaultSettings())),
      .ready = 1'000'000'000};
  absl::Time now = absl::FromUnixSeconds(1'800'000'000);

  int LeaseAll() {
    const int room = state.Room(now);
    for (int i = 0; i < room; ++i) state.OnLeased(state.head, 0, now);
    return room;
  }

  policy::HealthChange Answer(int status_code) {
    state.in_flight = std::max(state.in_flight - 1, 0);
    return status_code == 200 ? state.OnSuccess(now)
                              : state.OnFailure(status_code, "no", now);
  }
};

TEST(EndpointState, AwaitsOutcomesOnceHalfOfItsWindowIsOut) {
  Busy busy;
  for (const bool awaits : {false, false, true}) {
    busy.state.ready = 1;
    ASSERT_TRUE(busy.state.AwaitsOutcomes());
    ASSERT_EQ(busy.LeaseAll(), 1);
    EXPECT_EQ(busy.state.AwaitsOutcomes(), awaits);
  }
}

TEST(EndpointState, EndpointsThatHangTogetherComeBackApart) {
  const auto rest = [](EndpointId id, int failures, absl::Duration waited) {
    Busy busy;
    busy.state.endpoint = id;
    for (int i = 0; i < failures; ++i) busy.Answer(0);
    busy.state.OnHang(waited, busy.now);
    return std::max(busy.state.RunAt() - busy.now, absl::ZeroDuration());
  };
  EXPECT_EQ(rest(256, 2, Seconds(20)), Seconds(1));
  EXPECT_EQ(rest(768, 2, Seconds(20)), Seconds(3));
  EXPECT_EQ(rest(768, 1, Seconds(20)), absl::ZeroDuration());
  EXPECT_EQ(rest(768, 2, Seconds(1)), absl::ZeroDuration());
}

TEST(EndpointState, StartsWithAFewRequestsAndEarnsMore) {
  Busy busy;
  for (const int expected : {4, 8, 16, 32, 64, 64}) {
    ASSERT_EQ(busy.LeaseAll(), expected);
    EXPECT_EQ(busy.state.RunAt(), absl::InfiniteFuture());
    for (int i = 0; i < expected; ++i) busy.Answer(200);
  }
}

TEST(EndpointState, OverloadHalvesItOnceAndRestsIt) {
  for (const int status_code : {429, 502, 504}) {
    Busy busy;
    busy.state.window = 64;
    busy.Answer(status_code);
    busy.Answer(status_code);
    EXPECT_EQ(busy.state.Room(busy.now), 0);
    EXPECT_EQ(busy.state.Room(busy.now + Seconds(1)), 32);
    EXPECT_EQ(busy.state.health.consecutive_failures,
              status_code == 429 ? 0 : 2);
  }
}

TEST(EndpointState, AnOpenBreakerLetsOneProbeThroughAfterEachCooldown) {
  Busy busy;
  for (int i = 0; i < 4; ++i)
    EXPECT_EQ(busy.Answer(500), policy::HealthChange::kNone);
  EXPECT_EQ(busy.Answer(500), policy::HealthChange::kBreakerOpened);
  for (const int status_code : {500, 429, 200}) {
    EXPECT_EQ(busy.state.Room(busy.now + Seconds(299)), 0);
    busy.now += Seconds(300);
    EXPECT_EQ(busy.LeaseAll(), 1);
    EXPECT_EQ(busy.LeaseAll(), 0);
    EXPECT_EQ(busy.Answer(status_code),
              status_code == 200 ? policy::HealthChange::kBreakerClosed
                                 : policy::HealthChange::kNone);
  }
  EXPECT_GT(busy.LeaseAll(), 1);
}

TEST(EndpointState, GoneOutlastsALateSuccessButNotAReset) {
  Busy busy;
  EXPECT_EQ(busy.Answer(410), policy::HealthChange::kGone);
  EXPECT_EQ(busy.Answer(410), policy::HealthChange::kNone);
  busy.Answer(200);
  EXPECT_EQ(busy.LeaseAll(), 0);
  EXPECT_TRUE(busy.state.Hopeless(busy.now + absl::Hours(24 * 7)));
  busy.state.ResetHealth();
  EXPECT_EQ(busy.LeaseAll(), policy::kFirstWindow);
  EXPECT_FALSE(busy.state.Hopeless(busy.now + absl::Hours(24 * 7)));
}

RC_GTEST_PROP(EndpointState, KeepsItsLimitsWhateverHappens, ()) {
  Busy busy;
  policy::Policy& policy = busy.state.policy;
  policy.max_in_flight = *rc::gen::inRange(1, 20);
  policy.rate_limit = *rc::gen::element(0.5, 7.0, 300.0);
  policy.breaker_cooldown = Seconds(1);

  std::vector<absl::Time> starts;
  for (int step = 0; step < 60; ++step) {
    busy.now += absl::Milliseconds(*rc::gen::inRange(0, 400));
    RC_ASSERT((busy.state.Room(busy.now) > 0) ==
              (busy.state.RunAt() <= busy.now));
    starts.insert(starts.end(), busy.LeaseAll(), busy.now);
    RC_ASSERT(busy.state.in_flight <= policy.max_in_flight);
    const int status_code = *rc::gen::element(200, 200, 200, 500, 429, 0);
    for (int i = *rc::gen::inRange(0, busy.state.in_flight + 1); i > 0; --i)
      busy.Answer(status_code);
  }
  for (size_t i = 0; i < starts.size(); ++i) {
    const double seconds = absl::ToDoubleSeconds(starts.back() - starts[i]);
    RC_ASSERT(static_cast<double>(starts.size() - i) <=
              1.001 + policy.rate_limit * (seconds + 0.05));
  }
}

}  // namespace

}  // namespace postern
