#include "libs/common/store/outbox/low_water.h"

#include <algorithm>
#include <utility>

#include "libs/common/platform/status.h"
#include "libs/common/store/outbox/sql.h"

namespace postern::outbox {
namespace {

// While vacuum can work, it seldom leaves this many.
constexpr int64_t kManyDeadRows = 100'000;
constexpr std::chrono::minutes kFromZeroEvery(1);

}  // namespace

int64_t LowWater::position() {
  const std::lock_guard lock(mutex_);
  return position_;
}

void LowWater::OnClaimed(int64_t position) {
  const std::lock_guard lock(mutex_);
  highest_claimed_ = std::max(highest_claimed_, position);
}

bool LowWater::Lower(int64_t position) {
  const std::lock_guard lock(mutex_);
  return position < std::exchange(position_, std::min(position_, position));
}

absl::StatusOr<loop::Progress> LowWater::Survey() {
  std::unique_lock lock(mutex_);
  const int64_t before = position_;
  const int64_t claimed = highest_claimed_;
  lock.unlock();
  const auto now = std::chrono::steady_clock::now();
  const bool from_zero = now >= from_zero_at_;
  const auto rows = db_.Poll(sql::OutboxFindLowest{
      .dead_rows = kManyDeadRows, .from = from_zero ? 0 : before});
  if (!rows.ok() || rows->empty()) {
    // After a failover, positions that were claimed may be given out again.
    lock.lock();
    position_ = highest_claimed_ = 0;
    goal_ = {};
    RETURN_IF_ERROR(rows.status());
    return loop::Progress::kIdle;
  }
  if (from_zero) from_zero_at_ = now + kFromZeroEvery;

  const auto& [lowest, oldest_open, next] = rows->front();
  int64_t safe = before;
  if (oldest_open >= goal_.next)
    safe = std::exchange(goal_, {claimed, next}).position;
  lock.lock();
  // What has lowered it meanwhile may have come too late for the search.
  position_ = std::min(
      {safe, lowest.value_or(safe), position_ < before ? position_ : safe});
  return loop::Progress::kDone;
}

}  // namespace postern::outbox
