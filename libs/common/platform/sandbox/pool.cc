#include "libs/common/platform/sandbox/pool.h"

#include <future>
#include <memory>
#include <utility>

#include "libs/common/platform/sandbox/child.h"

namespace postern::sandbox {
namespace {

// An owner is slow once its code has taken this much more than is ordinary.
// Quick runs make up for slow ones.
constexpr absl::Duration kSlow = absl::Milliseconds(20);
constexpr std::chrono::minutes kSlowFor(1);
constexpr std::chrono::milliseconds kTurn(1);
constexpr size_t kMostCallsWaiting = 32;

}  // namespace

// With two for the quick, an owner's first slow run holds up nobody.
Pool::Pool() {
  for (const bool slow : {false, false, true})
    threads_.emplace_back(&Pool::Work, this, slow);
}

Pool::~Pool() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  lock.unlock();
  for (Line& line : lines_) line.changed.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Pool::Submit(const std::string& owner, Task task) {
  const std::lock_guard lock(mutex_);
  const auto [queue, is_new] = tasks_.try_emplace(owner);
  queue->second.push_back(std::move(task));
  if (is_new) JoinLine(owner);
}

Call Pool::For(std::string owner) {
  return [this, owner = std::move(owner)](
             const Frames& request) -> absl::StatusOr<Frames> {
    {
      const std::lock_guard lock(mutex_);
      const auto queue = tasks_.find(owner);
      if (queue != tasks_.end() && queue->second.size() >= kMostCallsWaiting)
        return absl::ResourceExhaustedError(
            "too much of this tenant's code is waiting to run; try again");
    }
    const auto reply = std::make_shared<std::promise<absl::StatusOr<Frames>>>();
    auto future = reply->get_future();
    Submit(owner, [&request, reply](const Call& call) {
      reply->set_value(call(request));
    });
    return future.get();
  };
}

bool Pool::IsSlow(const std::string& owner) {
  const std::lock_guard lock(mutex_);
  return IsSlowNow(owner);
}

void Pool::Work(bool slow) {
  Child child(slow);
  const Call call = [&](const Frames& request) { return child.Call(request); };
  Line& line = lines_.at(slow ? 1 : 0);
  std::unique_lock lock(mutex_);
  for (;;) {
    line.changed.wait(lock, [&] { return !line.owners.empty() || stopping_; });
    if (line.owners.empty()) return;
    const std::string owner = std::move(line.owners.front());
    line.owners.pop_front();

    std::deque<Task>& tasks = tasks_.at(owner);
    const Clock::time_point turn_ends = Clock::now() + kTurn;
    do {
      Task task = std::move(tasks.front());
      tasks.pop_front();
      lock.unlock();
      std::exchange(task, nullptr)(call);
      lock.lock();
    } while (!tasks.empty() && (stopping_ || Clock::now() < turn_ends));

    Charge(owner, child.TakeExcess());
    if (tasks.empty()) {
      tasks_.erase(owner);
    } else {
      JoinLine(owner);
    }
  }
}

bool Pool::IsSlowNow(const std::string& owner) const {
  const auto found = records_.find(owner);
  return found != records_.end() && found->second.excess >= kSlow &&
         Clock::now() < found->second.forgotten_at;
}

void Pool::Charge(const std::string& owner, absl::Duration excess) {
  if (excess <= absl::ZeroDuration()) {
    const auto found = records_.find(owner);
    if (found == records_.end()) return;
    found->second.excess += excess;
    if (found->second.excess <= absl::ZeroDuration()) records_.erase(found);
    return;
  }
  const Clock::time_point now = Clock::now();
  std::erase_if(records_, [&](const auto& item) {
    return item.second.forgotten_at <= now;
  });
  Record& record = records_[owner];
  record = {record.excess + excess, now + kSlowFor};
}

void Pool::JoinLine(const std::string& owner) {
  Line& line = lines_.at(IsSlowNow(owner) ? 1 : 0);
  line.owners.push_back(owner);
  line.changed.notify_one();
}

}  // namespace postern::sandbox
