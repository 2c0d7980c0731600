#include "services/sender/reporter.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iterator>
#include <set>
#include <utility>

#include "libs/common/platform/status.h"
#include "postern/internal/v1/lease.pb.h"

namespace postern::sender {
namespace {

constexpr size_t kMaxBatchOutcomes = 1000;
constexpr size_t kEnoughWaiting = 256;
constexpr size_t kMaxBatchBytes = 1 << 20;
constexpr Clock::duration kLongestHold = std::chrono::seconds(1);
// An endpoint is usually locked for a few milliseconds.
constexpr int kLockWaitMs = 100;
constexpr Clock::duration kDeferral = std::chrono::milliseconds(200);

}  // namespace

void Reporter::Add(std::vector<Result> results) {
  const Clock::time_point now = Clock::now();
  const std::lock_guard lock(mutex_);
  for (Result& result : results) {
    if (result.outcome.kind() == Outcome::RETURNED) {
      // The delay stays well inside the lease, because an expired lease would
      // count as a failed attempt.
      const Clock::duration hold =
          std::min(kLongestHold, (result.expiry.earliest - now) / 4);
      held_.emplace(now + hold, std::move(result));
    } else {
      ready_.push_back(std::move(result));
    }
  }
}

void Reporter::Hurry() {
  const std::lock_guard lock(mutex_);
  hurried_ = true;
}

bool Reporter::Behind() {
  const std::lock_guard lock(mutex_);
  return ready_.size() >= kEnoughWaiting;
}

absl::StatusOr<loop::Progress> Reporter::Pass() {
  if (Clock::now() >= deferred_due_) {
    deferred_due_ = Clock::now() + kDeferral;
    RETURN_IF_ERROR(Send(TakeBatch(deferred_), deferred_, 1));
  }
  std::vector<Result> batch = TakeBatch(ready_);
  if (batch.empty()) return loop::Progress::kIdle;
  RETURN_IF_ERROR(Send(std::move(batch), ready_, kLockWaitMs));
  return loop::Progress::kMore;
}

absl::Status Reporter::Send(std::vector<Result> batch,
                            std::deque<Result>& source, int lock_wait_ms) {
  if (batch.empty()) return absl::OkStatus();
  internal::v1::ReportRequest report;
  report.set_lock_wait_ms(lock_wait_ms);
  for (Result& result : batch) report.add_outcomes()->Swap(&result.outcome);
  const absl::StatusOr<std::set<int64_t>> deferred = dispatcher_.Report(report);
  for (int i = 0; i < report.outcomes_size(); ++i)
    batch[i].outcome.Swap(report.mutable_outcomes(i));
  if (!deferred.ok()) {
    Requeue(std::move(batch), source);
    return deferred.status();
  }

  Load done;
  std::erase_if(batch, [&](const Result& result) {
    if (deferred->contains(result.outcome.lease().endpoint_id())) return false;
    ++done.requests;
    done.bytes += result.budgeted_bytes;
    return true;
  });
  budget_.Release(done);
  if (!batch.empty()) Requeue(std::move(batch), deferred_);
  return absl::OkStatus();
}

std::vector<Result> Reporter::TakeBatch(std::deque<Result>& queue) {
  const std::lock_guard lock(mutex_);
  const auto due = hurried_ ? held_.end() : held_.upper_bound(Clock::now());
  for (auto next = held_.begin(); next != due; next = held_.erase(next))
    ready_.push_back(std::move(next->second));

  std::vector<Result> batch;
  batch.reserve(std::min(queue.size(), kMaxBatchOutcomes));
  size_t bytes = 0;
  while (!queue.empty() && batch.size() < kMaxBatchOutcomes &&
         bytes < kMaxBatchBytes) {
    bytes += queue.front().outcome.ByteSizeLong();
    batch.push_back(std::move(queue.front()));
    queue.pop_front();
  }
  return batch;
}

// Puts a batch at the back, so that it keeps no other from being tried, and
// drops whatever is no longer worth reporting.
void Reporter::Requeue(std::vector<Result> batch, std::deque<Result>& queue) {
  const Clock::time_point now = Clock::now();
  Load dropped;
  {
    const std::lock_guard lock(mutex_);
    queue.insert(queue.end(), std::move_iterator(batch.begin()),
                 std::move_iterator(batch.end()));
    std::erase_if(queue, [&](const Result& result) {
      if (result.expiry.latest > now) return false;
      ++dropped.requests;
      dropped.bytes += result.budgeted_bytes;
      return true;
    });
  }
  if (dropped.requests == 0) return;
  spdlog::warn(
      "{} leases ended before their outcomes could be reported; those "
      "deliveries may be sent again",
      dropped.requests);
  budget_.Release(dropped);
}

}  // namespace postern::sender
