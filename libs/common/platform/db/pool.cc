#include "libs/common/platform/db/pool.h"

#include <algorithm>
#include <chrono>

#include "libs/common/platform/status.h"

namespace postern::db {
namespace {

using Clock = std::chrono::steady_clock;

// A connection that leaves the server with fewer than this to give is closed
// after one use, so that a process which has none still gets its turn.
constexpr int kSpareConnections = 2;

constexpr std::chrono::milliseconds kFirstPause(10);
constexpr std::chrono::milliseconds kLongestPause(200);

// Four services share the limit, and a migration needs two connections.
int ShareOf(int limit) { return std::max(2, limit / 4); }

}  // namespace

absl::StatusOr<Pool::Slot> Pool::Acquire(absl::Duration timeout) {
  const auto deadline = Clock::now() + absl::ToChronoMicroseconds(timeout);
  std::unique_lock lock(mutex_);
  for (auto pause = kFirstPause;; pause = std::min(2 * pause, kLongestPause)) {
    if (!released_.wait_until(lock, deadline,
                              [&] { return in_use_ < size_; })) {
      return absl::UnavailableError(
          "database: every connection stayed busy for database_timeout");
    }
    ++in_use_;
    if (!idle_.empty()) {
      Slot slot(*this, std::move(idle_.back()), false);
      idle_.pop_back();
      return slot;
    }

    lock.unlock();
    absl::StatusOr<std::unique_ptr<Connection>> opened = open_();
    lock.lock();
    if (opened.ok()) {
      const auto& allowance = (*opened)->allowance();
      size_ = allowance && allowance->limit
                  ? std::min(wanted_size_, ShareOf(*allowance->limit))
                  : wanted_size_;
      return Slot(*this, *std::move(opened), true);
    }
    --in_use_;
    released_.notify_one();
    if (!absl::IsResourceExhausted(opened.status()) || Clock::now() >= deadline)
      return absl::UnavailableError(opened.status().message());
    released_.wait_for(lock, pause, [&] { return !idle_.empty(); });
  }
}

void Pool::Release(std::unique_ptr<Connection> connection) {
  const auto& allowance = connection->allowance();
  // A pool of one hoards nothing.
  const bool borrowed =
      wanted_size_ > 1 && allowance && allowance->spare < kSpareConnections;
  const std::lock_guard lock(mutex_);
  --in_use_;
  if (connection->broken()) {
    // Whatever broke this connection has probably broken the idle ones too, and
    // finding that out could cost a timeout for each.
    idle_.clear();
  } else if (!borrowed && in_use_ + std::ssize(idle_) < size_) {
    idle_.push_back(std::move(connection));
  }
  connection.reset();
  released_.notify_one();
}

}  // namespace postern::db
