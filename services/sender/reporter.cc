#include "services/sender/reporter.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <utility>

#include "postern/internal/v1/lease.pb.h"

namespace postern::sender {
namespace {

constexpr size_t kMaxBatchOutcomes = 1000;
constexpr size_t kMaxBatchBytes = 1 << 20;
constexpr Clock::duration kLongestHold = std::chrono::seconds(1);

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

absl::StatusOr<loop::Progress> Reporter::Pass() {
  std::vector<Result> batch = TakeBatch();
  if (batch.empty()) return loop::Progress::kIdle;

  internal::v1::ReportRequest report;
  Load load;
  for (Result& result : batch) {
    report.add_outcomes()->Swap(&result.outcome);
    ++load.requests;
    load.bytes += result.budgeted_bytes;
  }
  if (absl::Status status = dispatcher_.Report(report); !status.ok()) {
    for (int i = 0; i < report.outcomes_size(); ++i)
      batch[i].outcome.Swap(report.mutable_outcomes(i));
    Requeue(std::move(batch));
    return status;
  }
  budget_.Release(load);
  return loop::Progress::kMore;
}

std::vector<Result> Reporter::TakeBatch() {
  const std::lock_guard lock(mutex_);
  const auto due = hurried_ ? held_.end() : held_.upper_bound(Clock::now());
  for (auto next = held_.begin(); next != due; next = held_.erase(next))
    ready_.push_back(std::move(next->second));

  std::vector<Result> batch;
  batch.reserve(std::min(ready_.size(), kMaxBatchOutcomes));
  size_t bytes = 0;
  while (!ready_.empty() && batch.size() < kMaxBatchOutcomes &&
         bytes < kMaxBatchBytes) {
    bytes += ready_.front().outcome.ByteSizeLong();
    batch.push_back(std::move(ready_.front()));
    ready_.pop_front();
  }
  return batch;
}

// Puts a batch back in front, and drops whatever is no longer worth reporting.
void Reporter::Requeue(std::vector<Result> batch) {
  const Clock::time_point now = Clock::now();
  Load dropped;
  {
    const std::lock_guard lock(mutex_);
    ready_.insert(ready_.begin(), std::move_iterator(batch.begin()),
                  std::move_iterator(batch.end()));
    std::erase_if(ready_, [&](const Result& result) {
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
