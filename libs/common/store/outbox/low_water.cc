#include "libs/common/store/outbox/low_water.h"

#include <algorithm>
#include <utility>

#include "libs/common/platform/status.h"
#include "libs/common/store/outbox/sql.h"

namespace postern::outbox {
namespace {

// While vacuum can work, it seldom leaves this many.
constexpr int64_t kManyDeadRows = 100'000;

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
  ceiling_ = std::min(ceiling_, position);
  return position < std::exchange(position_, std::min(position_, position));
}

absl::StatusOr<loop::Progress> LowWater::Raise() {
  std::unique_lock lock(mutex_);
  const int64_t from = position_;
  const int64_t claimed = ceiling_ = highest_claimed_;
  lock.unlock();
  const auto rows =
      db_.Poll(sql::OutboxFindLowest{.dead_rows = kManyDeadRows, .from = from});
  lock.lock();
  if (!rows.ok() || rows->empty()) {
    // After a failover, positions that were claimed may be given out again.
    position_ = highest_claimed_ = 0;
    goal_ = {};
    RETURN_IF_ERROR(rows.status());
    return loop::Progress::kIdle;
  }

  // Whoever took a position below `claimed` had a transaction id before the
  // claim did, and so before `next`.
  const auto& [lowest, oldest_open, next] = rows->front();
  const int64_t safe = oldest_open >= goal_.next
                           ? std::exchange(goal_, {claimed, next}).position
                           : from;
  position_ = std::min({safe, lowest.value_or(safe), ceiling_});
  return loop::Progress::kDone;
}

absl::StatusOr<loop::Progress> LowWater::Check() {
  if (position() == 0) return loop::Progress::kIdle;
  const auto rows = db_.Poll(sql::OutboxFindLowest{.dead_rows = 0, .from = 0});
  if (!rows.ok()) {
    Lower(0);
    return rows.status();
  }
  if (const auto lowest = rows->front().position) Lower(*lowest);
  return loop::Progress::kDone;
}

}  // namespace postern::outbox
