#include "services/dispatcher/waiting_senders.h"

namespace postern::dispatcher {

uint64_t WaitingSenders::Mark() {
  const std::lock_guard lock(mutex_);
  return notices_;
}

void WaitingSenders::Notify() {
  const std::lock_guard lock(mutex_);
  ++notices_;
  waiting_.clear();
  changed_.notify_all();
}

std::optional<WaitingSenders::Clock::time_point> WaitingSenders::Wait(
    uint64_t mark, const Poll& poll, const Taker& take) {
  Call call{take};
  std::unique_lock lock(mutex_);
  if (notices_ != mark) return std::nullopt;
  waiting_.push_back(&call);
  arrived_.notify_all();
  const auto ended = [&] {
    return notices_ != mark || call.stage != Call::kWaiting;
  };
  absl::Duration pause;
  do {
    lock.unlock();
    pause = poll();
    lock.lock();
  } while (pause > absl::ZeroDuration() &&
           !changed_.wait_for(lock, absl::ToChronoMicroseconds(pause), ended));
  waiting_.remove(&call);
  last_waited_ = Clock::now();
  changed_.wait(lock, [&] { return call.stage != Call::kBorrowed; });
  return call.leased_at;
}

bool WaitingSenders::KeepUp() {
  const std::lock_guard lock(mutex_);
  return !waiting_.empty() ||
         Clock::now() < last_waited_ + std::chrono::milliseconds(50);
}

void WaitingSenders::AwaitAny(Clock::duration patience) {
  std::unique_lock lock(mutex_);
  arrived_.wait_for(lock, patience, [&] { return !waiting_.empty(); });
}

WaitingSenders::Call* WaitingSenders::Borrow() {
  const std::lock_guard lock(mutex_);
  if (waiting_.empty()) return nullptr;
  Call* call = waiting_.front();
  waiting_.pop_front();
  call->stage = Call::kBorrowed;
  return call;
}

void WaitingSenders::Return(Call& call,
                            std::optional<Clock::time_point> leased_at) {
  const std::lock_guard lock(mutex_);
  call.stage = Call::kReturned;
  call.leased_at = leased_at;
  changed_.notify_all();
}

}  // namespace postern::dispatcher
