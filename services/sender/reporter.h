#pragma once

#include <absl/status/statusor.h>

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "libs/common/platform/loop/loop.h"
#include "services/sender/budget.h"
#include "services/sender/dispatcher_client.h"
#include "services/sender/job.h"

namespace postern::sender {

// Keeps each result until the dispatcher has accepted it or its lease is surely
// over, and then frees its share of the budget. Thread-safe; `dispatcher` and
// `budget` must outlive it.
class Reporter {
 public:
  Reporter(DispatcherClient& dispatcher, Budget& budget)
      : dispatcher_(dispatcher), budget_(budget) {}

  // A RETURNED result is held for a moment. Its delivery is ready again as soon
  // as it is reported, and would otherwise spin while, say, the proxy is down.
  void Add(std::vector<Result> results);

  // From now on, no result is delayed.
  void Hurry();

  // Whether so many outcomes are waiting that more leases would only make every
  // endpoint wait longer for its next turn.
  bool Behind();

  // Reports what has piled up, in one call. What the dispatcher defers goes
  // again in calls of its own, which wait for no lock.
  absl::StatusOr<loop::Progress> Pass();

 private:
  enum class End : uint8_t { kFront, kBack };

  void Linger();
  std::vector<Result> TakeBatch(std::deque<Result>& queue);
  absl::Status Send(std::vector<Result>& batch, int lock_wait_ms);
  void Requeue(std::vector<Result> batch, std::deque<Result>& queue, End end);

  DispatcherClient& dispatcher_;
  Budget& budget_;

  std::mutex mutex_;
  std::deque<Result> ready_;
  // When the first of the outcomes added since the last report must go.
  Clock::time_point due_ = Clock::time_point::max();
  std::condition_variable changed_;
  std::multimap<Clock::time_point, Result> held_;
  bool hurried_ = false;
  std::deque<Result> deferred_;
  // Only Pass uses these.
  Clock::duration gathering_{};
  Clock::time_point deferred_due_;
};

}  // namespace postern::sender
