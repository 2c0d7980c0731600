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
constexpr int kNoWaitMs = 1;
constexpr int kMostPasses = 3;
constexpr Clock::duration kDeferral = std::chrono::milliseconds(200);

bool Succeeded(const Outcome& outcome) {
  return outcome.kind() == Outcome::ACKNOWLEDGED ||
         (outcome.kind() == Outcome::ANSWERED &&
          outcome.status_code() / 100 == 2);
}

// A report that waits for one endpoint keeps all its others locked meanwhile.
// So it passes over a locked one, whose outcomes go with the next report,
// unless nothing else would be recorded or that has happened too often.
bool ShouldWait(const std::vector<Result>& batch) {
  const auto endpoint = [](const Result& result) {
    return result.outcome.lease().endpoint_id();
  };
  return std::ranges::all_of(batch,
                             [&](const Result& result) {
                               return result.passed_over > 0 ||
                                      endpoint(result) ==
                                          endpoint(batch.front());
                             }) ||
         std::ranges::any_of(batch, [](const Result& result) {
           return result.passed_over >= kMostPasses;
         });
}

// With a distant database, a report takes as long for half of an endpoint's
// window as for all of it. So after a small report that was slow, the next one
// waits for the requests that this one has let out.
Clock::duration GatheringAfter(size_t outcomes, Clock::duration took) {
  const bool distant = outcomes >= 8 && outcomes < kEnoughWaiting / 2 &&
                       took > std::chrono::milliseconds(10);
  return std::chrono::milliseconds(distant ? 5 : 0);
}

}  // namespace

void Reporter::Add(std::vector<Result> results) {
  const Clock::time_point now = Clock::now();
  const std::lock_guard lock(mutex_);
  const Clock::time_point before = due_;
  for (Result& result : results) {
    if (result.outcome.kind() == Outcome::RETURNED) {
      // The delay stays well inside the lease, because an expired lease would
      // count as a failed attempt.
      const Clock::duration hold =
          std::min(kLongestHold, (result.expiry.earliest - now) / 4);
      held_.emplace(now + hold, std::move(result));
    } else {
      const bool may_wait =
          Succeeded(result.outcome) && ready_.size() < kEnoughWaiting / 2 &&
          now + 4 * result.report_delay < result.expiry.earliest;
      due_ = std::min(due_, may_wait ? now + result.report_delay : now);
      ready_.push_back(std::move(result));
    }
  }
  if (due_ < before) changed_.notify_all();
}

void Reporter::Hurry() {
  const std::lock_guard lock(mutex_);
  hurried_ = true;
  changed_.notify_all();
}

bool Reporter::Behind() {
  const std::lock_guard lock(mutex_);
  return ready_.size() >= kEnoughWaiting;
}

absl::StatusOr<loop::Progress> Reporter::Pass() {
  if (Clock::now() >= deferred_due_) {
    deferred_due_ = Clock::now() + kDeferral;
    std::vector<Result> batch = TakeBatch(deferred_);
    const absl::Status status = Send(batch, kNoWaitMs);
    Requeue(std::move(batch), deferred_, End::kBack);
    RETURN_IF_ERROR(status);
  }
  Linger();
  std::vector<Result> batch = TakeBatch(ready_);
  if (batch.empty()) return loop::Progress::kIdle;
  const bool waits = ShouldWait(batch);
  const size_t size = batch.size();
  const Clock::time_point began = Clock::now();
  if (absl::Status status = Send(batch, waits ? kLockWaitMs : kNoWaitMs);
      !status.ok()) {
    // At the back, it keeps no other batch from being tried.
    Requeue(std::move(batch), ready_, End::kBack);
    return status;
  }
  gathering_ = GatheringAfter(size, Clock::now() - began);
  for (Result& result : batch) ++result.passed_over;
  if (waits) {
    Requeue(std::move(batch), deferred_, End::kBack);
  } else {
    Requeue(std::move(batch), ready_, End::kFront);
  }
  return loop::Progress::kMore;
}

// Waits for more outcomes, while those that are ready may wait.
void Reporter::Linger() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::exchange(gathering_, {}), [&] {
    return hurried_ || ready_.size() >= kEnoughWaiting / 2;
  });
  while (due_ != Clock::time_point::max() && Clock::now() < due_ && !hurried_)
    changed_.wait_until(lock, Clock::time_point(due_));
  due_ = Clock::time_point::max();
}

// Leaves in `batch` what has not been recorded.
absl::Status Reporter::Send(std::vector<Result>& batch, int lock_wait_ms) {
  if (batch.empty()) return absl::OkStatus();
  internal::v1::ReportRequest report;
  report.set_lock_wait_ms(lock_wait_ms);
  for (Result& result : batch) report.add_outcomes()->Swap(&result.outcome);
  const absl::StatusOr<std::set<int64_t>> deferred = dispatcher_.Report(report);
  for (int i = 0; i < report.outcomes_size(); ++i)
    batch[i].outcome.Swap(report.mutable_outcomes(i));
  RETURN_IF_ERROR(deferred.status());

  Load done;
  std::erase_if(batch, [&](const Result& result) {
    if (deferred->contains(result.outcome.lease().endpoint_id())) return false;
    ++done.requests;
    done.bytes += result.budgeted_bytes;
    return true;
  });
  budget_.Release(done);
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

// It drops whatever is no longer worth reporting.
void Reporter::Requeue(std::vector<Result> batch, std::deque<Result>& queue,
                       End end) {
  if (batch.empty()) return;
  const Clock::time_point now = Clock::now();
  Load dropped;
  {
    const std::lock_guard lock(mutex_);
    queue.insert(end == End::kFront ? queue.begin() : queue.end(),
                 std::move_iterator(batch.begin()),
                 std::move_iterator(batch.end()));
    if (end == End::kFront) due_ = now;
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
