#include "libs/common/platform/loop/loop.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/platform/status.h"

namespace postern::loop {
namespace {

constexpr absl::Duration kShortestIdle = absl::Milliseconds(1);
constexpr absl::Duration kFirstRetry = absl::Milliseconds(50);
constexpr absl::Duration kLongestRetry = absl::Seconds(2);
constexpr absl::Duration kLongestRest = absl::Minutes(2);

}  // namespace

absl::Duration Pace::After(Progress progress, absl::Duration last_sleep) const {
  if (progress == Progress::kMore) return absl::ZeroDuration();
  if (progress == Progress::kDone) return busy;
  return std::min(std::max({last_sleep * 1.5, busy, kShortestIdle}), idle);
}

Loop::Loop(std::string name, Pace pace, Pass pass)
    : name_(std::move(name)), pace_(pace), pass_(std::move(pass)) {}

void Loop::Start() { thread_ = std::thread(&Loop::Run, this); }

void Loop::RequestStop() {
  stopping_ = true;
  stop_.Notify();
  wakeup_.Notify();
}

void Loop::Stop() {
  RequestStop();
  if (thread_.joinable()) thread_.join();
}

bool Loop::Stalled(absl::Duration limit) const {
  const Clock::time_point now = Clock::now();
  return absl::FromChrono(now - std::min(pass_began_.load(), now)) > limit;
}

void Loop::Run() {
  prometheus::Counter& failures =
      metrics::Counter("postern_loop_failures_total",
                       "Passes of a loop that failed.", {{"loop", name_}});
  absl::Duration sleep;
  absl::Duration retry;
  for (uint64_t mark = wakeup_.Mark(); !stopping_; mark = wakeup_.Mark()) {
    pass_began_ = Clock::now();
    const absl::StatusOr<Progress> progress = pass_();
    const absl::Duration took = absl::FromChrono(
        Clock::now() - pass_began_.exchange(Clock::time_point::max()));

    if (!progress.ok()) {
      failures.Increment();
      retry = std::clamp(retry * 2, kFirstRetry, kLongestRetry);
      spdlog::warn("{}: {}", name_, Message(progress.status()));
      stop_.Wait(0, retry);
      continue;
    }
    if (std::exchange(retry, {}) > absl::ZeroDuration())
      spdlog::info("{}: working again", name_);
    sleep = pace_.After(*progress, sleep);
    if (sleep == absl::ZeroDuration()) continue;
    const absl::Duration rest =
        std::min(took * pace_.rest_factor, kLongestRest);
    wakeup_.Wait(mark, std::max(sleep, rest));
  }
}

}  // namespace postern::loop
