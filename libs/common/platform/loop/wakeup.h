#pragma once

#include <absl/time/time.h>

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "libs/common/platform/duration.h"

namespace postern::loop {

// Tells sleeping threads that there may be work. Take a mark, look for work,
// then wait on the mark: a notice that comes in between is not lost.
// Thread-safe.
class Wakeup {
 public:
  uint64_t Mark() {
    const std::lock_guard lock(mutex_);
    return notices_;
  }

  void Notify() {
    {
      const std::lock_guard lock(mutex_);
      ++notices_;
    }
    changed_.notify_all();
  }

  // Returns after `timeout`, or once there has been a notice since `mark`.
  void Wait(uint64_t mark, absl::Duration timeout) {
    // An infinite timeout would overflow the deadline and not wait at all.
    timeout = std::min(timeout, kLongestDuration);
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, absl::ToChronoMicroseconds(timeout),
                      [&] { return notices_ != mark; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t notices_ = 0;
};

}  // namespace postern::loop
