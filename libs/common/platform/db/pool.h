#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "libs/common/platform/db/connection.h"

namespace postern::db {

// Limits how many connections are open, and keeps the idle ones. Where the
// server allows few, it leaves some for other processes. Thread-safe.
class Pool {
 public:
  using Opener = std::function<absl::StatusOr<std::unique_ptr<Connection>>()>;

  // The use of one connection, until it is destroyed.
  class Slot {
   public:
    Slot(Pool& pool, std::unique_ptr<Connection> connection, bool fresh)
        : pool_(pool), connection_(std::move(connection)), fresh_(fresh) {}
    Slot(Slot&&) = default;
    ~Slot() {
      if (connection_ != nullptr) pool_.Release(std::move(connection_));
    }

    Connection& connection() const { return *connection_; }

    // False if the connection has been idle, and so may have died unseen.
    bool fresh() const { return fresh_; }

   private:
    Pool& pool_;
    std::unique_ptr<Connection> connection_;
    bool fresh_;
  };

  Pool(int size, Opener open)
      : wanted_size_(size), open_(std::move(open)), size_(size) {}

  // Waits for up to `timeout` while this pool, or the server, has no connection
  // to give.
  absl::StatusOr<Slot> Acquire(absl::Duration timeout);

 private:
  void Release(std::unique_ptr<Connection> connection);

  const int wanted_size_;
  const Opener open_;

  std::mutex mutex_;
  std::condition_variable released_;
  int size_;
  int in_use_ = 0;
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace postern::db
