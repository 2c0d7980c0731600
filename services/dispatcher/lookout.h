#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <chrono>
#include <cstdint>
#include <mutex>

#include "libs/common/platform/db/database.h"

namespace postern::dispatcher {

// Polls, for all the Lease calls that wait, for what time, the sweeper or other
// replicas have made runnable. It polls often only while there is such work.
// Thread-safe; `db` must outlive it.
class Lookout {
 public:
  static constexpr absl::Duration kLongestPause = absl::Milliseconds(250);

  explicit Lookout(db::Database& db) : db_(db) {}

  // Whether there has been a notice that no call has acted on. `mark` is from
  // WaitingSenders.
  bool IsNews(uint64_t mark);

  // A call has tried to lease. If it found work, there may be more.
  void OnLooked(bool found);

  // Whether anything is runnable. It is false while no poll is due.
  absl::StatusOr<bool> Peek();
  // The time until one is. It is positive.
  absl::Duration Pause();

 private:
  using Clock = std::chrono::steady_clock;

  void Schedule();

  db::Database& db_;
  std::mutex mutex_;
  uint64_t mark_ = 0;
  Clock::time_point last_work_ = Clock::now();
  Clock::time_point next_poll_;
};

}  // namespace postern::dispatcher
