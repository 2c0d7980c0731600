#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "libs/common/platform/db/connection.h"

namespace postern::db {

// Limits how many connections are open, and keeps the idle ones. Thread-safe.
class Pool {
 public:
  // The right to one connection, until it is destroyed.
  class Slot {
   public:
    Slot(Pool& pool, std::unique_ptr<Connection> idle)
        : connection(std::move(idle)), pool_(&pool) {}
    Slot(Slot&& other) noexcept
        : connection(std::move(other.connection)),
          pool_(std::exchange(other.pool_, nullptr)) {}
    ~Slot() {
      if (pool_ != nullptr) pool_->Release(std::move(connection));
    }

    // Null if the holder has to open one.
    std::unique_ptr<Connection> connection;

   private:
    Pool* pool_;
  };

  explicit Pool(int size) : free_slots_(size) {}

  absl::StatusOr<Slot> Acquire(absl::Duration timeout);

 private:
  void Release(std::unique_ptr<Connection> connection);

  std::mutex mutex_;
  std::condition_variable released_;
  int free_slots_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace postern::db
