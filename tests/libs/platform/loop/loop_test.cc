#include "libs/common/platform/loop/loop.h"

#include <absl/status/statusor.h>
#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <latch>
#include <thread>

#include "libs/common/platform/loop/wakeup.h"

namespace postern {
namespace {

// A loop at this pace runs again only if something other than time makes it.
constexpr loop::Pace kAsleep{absl::Hours(1), absl::Hours(1)};

bool Eventually(const std::function<bool()>& condition) {
  const absl::Time deadline = absl::Now() + absl::Minutes(1);
  while (!condition()) {
    if (absl::Now() > deadline) return false;
    absl::SleepFor(absl::Milliseconds(1));
  }
  return true;
}

TEST(Pace, SleepsLessTheMoreWorkThereIs) {
  const loop::Pace pace{absl::Milliseconds(10), absl::Seconds(1)};
  EXPECT_EQ(pace.After(loop::Progress::kMore, pace.idle), absl::ZeroDuration());
  EXPECT_EQ(pace.After(loop::Progress::kDone, pace.idle), pace.busy);
  EXPECT_EQ(pace.After(loop::Progress::kIdle, absl::ZeroDuration()), pace.busy);
  EXPECT_GT(pace.After(loop::Progress::kIdle, pace.busy), pace.busy);
}

TEST(Pace, AnIdleLoopSlowsToItsIdlePaceFromAnyBusyOne) {
  for (const absl::Duration busy :
       {absl::ZeroDuration(), absl::Milliseconds(10)}) {
    const loop::Pace pace{busy, absl::Seconds(1)};
    absl::Duration sleep;
    for (int pass = 0; pass < 50; ++pass)
      sleep = pace.After(loop::Progress::kIdle, sleep);
    EXPECT_EQ(sleep, pace.idle);
  }
}

TEST(Loop, GoesOnWithoutSleepingWhileThereIsMore) {
  std::atomic<int> passes = 0;
  loop::Loop loop("test", kAsleep, [&] {
    return ++passes < 5 ? loop::Progress::kMore : loop::Progress::kDone;
  });
  loop.Start();
  EXPECT_TRUE(Eventually([&] { return passes >= 5; }));
  loop.Stop();
  EXPECT_EQ(passes, 5);
}

TEST(Loop, AWakeDuringAPassIsNotLost) {
  std::atomic<int> passes = 0;
  loop::Loop loop("test", kAsleep, [&] {
    if (++passes == 1) loop.Wake();
    return loop::Progress::kIdle;
  });
  loop.Start();
  ASSERT_TRUE(Eventually([&] { return passes == 2; }));
  loop.Wake();
  EXPECT_TRUE(Eventually([&] { return passes == 3; }));
}

TEST(Loop, AFailedPassIsRunAgain) {
  std::atomic<int> passes = 0;
  loop::Loop loop("test", kAsleep, [&]() -> absl::StatusOr<loop::Progress> {
    if (++passes < 3) return absl::UnavailableError("the database is down");
    return loop::Progress::kIdle;
  });
  loop.Start();
  EXPECT_TRUE(Eventually([&] { return passes == 3; }));
}

TEST(Loop, StopWaitsForTheRunningPass) {
  std::latch began(1);
  std::atomic<bool> finished = false;
  loop::Loop loop("test", kAsleep, [&] {
    began.count_down();
    absl::SleepFor(absl::Milliseconds(20));  // Stands for work.
    finished = true;
    return loop::Progress::kIdle;
  });
  loop.Start();
  began.wait();
  loop.Stop();
  EXPECT_TRUE(finished);
}

TEST(Loop, IsStalledOnlyWhileAPassHangs) {
  constexpr absl::Duration kLimit = absl::Milliseconds(5);
  std::latch released(1);
  loop::Loop loop("test", kAsleep, [&] {
    released.wait();
    return loop::Progress::kIdle;
  });
  EXPECT_FALSE(loop.Stalled(kLimit));
  loop.Start();
  EXPECT_TRUE(Eventually([&] { return loop.Stalled(kLimit); }));
  EXPECT_FALSE(loop.Stalled(absl::Hours(1)));
  EXPECT_FALSE(loop.Stalled(absl::InfiniteDuration()));
  released.count_down();
  EXPECT_TRUE(Eventually([&] { return !loop.Stalled(kLimit); }));
}

TEST(Wakeup, AWaitWithoutALimitLastsUntilANotice) {
  loop::Wakeup wakeup;
  const uint64_t mark = wakeup.Mark();
  const std::jthread notifier([&] {
    absl::SleepFor(absl::Milliseconds(20));  // Lets a wrong wait end first.
    wakeup.Notify();
  });
  wakeup.Wait(mark, absl::InfiniteDuration());
  EXPECT_NE(wakeup.Mark(), mark);
}

TEST(Wakeup, AWaitWithoutANoticeEndsAtItsTimeout) {
  loop::Wakeup wakeup;
  const auto start = std::chrono::steady_clock::now();
  wakeup.Wait(wakeup.Mark(), absl::Milliseconds(5));
  EXPECT_GE(std::chrono::steady_clock::now() - start,
            std::chrono::milliseconds(5));
}

}  // namespace
}  // namespace postern
