#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <thread>

#include "libs/common/platform/loop/wakeup.h"

namespace postern::loop {

// What one bounded pass found.
enum class Progress : uint8_t {
  kIdle,  // Nothing to do.
  kDone,  // Some work, and that was all of it.
  kMore,  // Some work, and more is waiting.
};

// How long to sleep between passes. After work it is `busy`, and it grows with
// each idle pass until it is `idle`.
struct Pace {
  absl::Duration busy;
  absl::Duration idle;
  // For a pass whose cost can grow without bound: it then sleeps this many
  // times as long as it took, if that is longer.
  int rest_factor = 0;

  absl::Duration After(Progress progress, absl::Duration last_sleep) const;
};

// Runs a pass over and over on its own thread. A pass that fails is logged and
// run again after a growing delay. Thread-safe, but for Start and Stop.
class Loop {
 public:
  using Pass = std::function<absl::StatusOr<Progress>()>;

  Loop(std::string name, Pace pace, Pass pass);
  ~Loop() { Stop(); }

  void Start();

  // Ends the sleep, or skips the next one.
  void Wake() { wakeup_.Notify(); }

  // Lets no further pass begin.
  void RequestStop();

  bool InPass() const { return pass_began_.load() != Clock::time_point::max(); }

  // RequestStop, and waits for the pass that is running.
  void Stop();

  // Whether one pass has been running for longer than `limit`.
  bool Stalled(absl::Duration limit) const;

  const std::string& name() const { return name_; }

 private:
  using Clock = std::chrono::steady_clock;

  void Run();

  const std::string name_;
  const Pace pace_;
  const Pass pass_;
  Wakeup wakeup_;
  Wakeup stop_;
  std::atomic<bool> stopping_ = false;
  std::atomic<Clock::time_point> pass_began_ = Clock::time_point::max();
  std::thread thread_;
};

}  // namespace postern::loop
