#include "libs/common/platform/db/pool.h"

namespace postern::db {

absl::StatusOr<Pool::Slot> Pool::Acquire(absl::Duration timeout) {
  std::unique_lock lock(mutex_);
  if (!released_.wait_for(lock, absl::ToChronoMicroseconds(timeout),
                          [&] { return free_slots_ > 0; })) {
    return absl::UnavailableError(
        "database: every connection stayed busy for database_timeout");
  }
  --free_slots_;
  if (idle_.empty()) return Slot(*this, nullptr);
  Slot slot(*this, std::move(idle_.back()));
  idle_.pop_back();
  return slot;
}

void Pool::Release(std::unique_ptr<Connection> connection) {
  const std::lock_guard lock(mutex_);
  if (connection != nullptr && connection->broken()) {
    // Whatever broke this connection has probably broken the idle ones too, and
    // finding that out could cost a timeout for each.
    idle_.clear();
  } else if (connection != nullptr) {
    idle_.push_back(std::move(connection));
  }
  ++free_slots_;
  released_.notify_one();
}

}  // namespace postern::db
