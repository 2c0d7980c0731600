#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "libs/common/platform/sandbox/frames.h"

namespace postern::sandbox {

// Shares a few sandboxes among the owners of code. Owners take turns, and each
// uses one sandbox at a time. Those whose code has lately been slow share a
// single one of low priority, so that the others never wait for them.
// Thread-safe.
class Pool {
 public:
  using Task = std::function<void(const Call&)>;

  Pool();
  // Runs the tasks that are left.
  ~Pool();

  // An owner's tasks run in order, on one of the pool's threads.
  void Submit(const std::string& owner, Task task);

  // Each call of the result waits for the owner's turn. It is
  // RESOURCE_EXHAUSTED if many others of the owner's are waiting.
  Call For(std::string owner);

  bool IsSlow(const std::string& owner);

 private:
  using Clock = std::chrono::steady_clock;

  // The owners that wait for one class of sandbox.
  struct Line {
    std::deque<std::string> owners;
    std::condition_variable changed;
  };

  // What is remembered for a time of an owner whose code has been slow.
  struct Record {
    absl::Duration excess;
    Clock::time_point forgotten_at;
  };

  void Work(bool slow);
  // These need the mutex.
  bool IsSlowNow(const std::string& owner) const;
  void Charge(const std::string& owner, absl::Duration excess);
  void JoinLine(const std::string& owner);

  std::mutex mutex_;
  // An owner is here while it is in a line or has a turn.
  std::map<std::string, std::deque<Task>> tasks_;
  std::map<std::string, Record> records_;
  // The second is for the slow.
  std::array<Line, 2> lines_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace postern::sandbox
