#pragma once

#include <absl/time/time.h>

#include <chrono>
#include <cstdint>
#include <mutex>

#include "libs/common/platform/db/database.h"
#include "services/dispatcher/waiting_senders.h"

namespace postern::dispatcher {

// Polls, for all the Lease calls that wait, for what time, the sweeper or other
// replicas have made runnable. It polls often only while there is such work.
// Thread-safe; the arguments must outlive it.
class Lookout {
 public:
  static constexpr absl::Duration kLongestPause = absl::Milliseconds(250);

  Lookout(db::Database& db, WaitingSenders& senders)
      : db_(db), senders_(senders) {}

  // Whether there has been a notice, up to `mark`, that no call has acted on.
  bool IsNews(uint64_t mark);

  // A call has tried to lease. If it found work, there may be more.
  void OnLooked(bool found);

  // Polls if that is due, and tells the senders if anything may be runnable.
  // It returns the time until the next poll, which is positive.
  absl::Duration Poll();

 private:
  using Clock = std::chrono::steady_clock;

  void Schedule();

  db::Database& db_;
  WaitingSenders& senders_;
  std::mutex mutex_;
  uint64_t mark_ = 0;
  // Whether the latest notice is its own.
  bool notified_ = false;
  Clock::time_point last_work_ = Clock::now();
  Clock::time_point next_poll_;
};

}  // namespace postern::dispatcher
