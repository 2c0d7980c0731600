#include "services/dispatcher/lookout.h"

#include <algorithm>
#include <utility>

#include "libs/common/store/queue/leases.h"
#include "services/dispatcher/dispatcher.h"

namespace postern::dispatcher {

bool Lookout::IsNews(uint64_t mark) {
  const std::lock_guard lock(mutex_);
  if (mark <= mark_) return false;
  mark_ = mark;
  // A rate limit or a rest may hold new work back for now.
  if (!std::exchange(notified_, false)) last_work_ = Clock::now();
  return true;
}

void Lookout::OnLooked(bool found) {
  const std::lock_guard lock(mutex_);
  if (found) {
    next_poll_ = last_work_ = Clock::now();
  } else {
    Schedule();
  }
}

absl::Duration Lookout::Poll() {
  std::unique_lock lock(mutex_);
  if (Clock::now() >= next_poll_) {
    Schedule();
    lock.unlock();
    // After an error, the lease that follows reports what is wrong.
    const bool runnable = queue::AnyRunnable(db_).value_or(true);
    lock.lock();
    if (runnable) {
      notified_ = true;
      senders_.Notify();
    }
  }
  return std::max(-Since(next_poll_), absl::Milliseconds(1));
}

void Lookout::Schedule() {
  next_poll_ = Clock::now() + absl::ToChronoMicroseconds(std::clamp(
                                  Since(last_work_) / 16,
                                  absl::Milliseconds(10), kLongestPause));
}

}  // namespace postern::dispatcher
