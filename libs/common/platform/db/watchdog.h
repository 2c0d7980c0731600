#pragma once

#include <absl/time/time.h>

#include <chrono>
#include <list>
#include <mutex>

#include "libs/common/platform/loop/loop.h"

namespace postern::db {

// Ends waits on a server that has gone silent, which none of libpq's or
// PostgreSQL's timeouts do. Thread-safe.
class Watchdog {
 public:
  Watchdog();

  // Runs `call`, and shuts `socket` down if that takes longer than `limit`.
  template <typename Call>
  auto Guard(int socket, absl::Duration limit, Call call) {
    const auto watch = Begin(socket, limit);
    auto result = call();
    End(watch);
    return result;
  }

 private:
  struct Watch {
    int socket;
    std::chrono::steady_clock::time_point deadline;
  };

  std::list<Watch>::iterator Begin(int socket, absl::Duration limit);
  void End(std::list<Watch>::iterator watch);
  loop::Progress CutOverdue();

  std::mutex mutex_;
  std::list<Watch> watches_;
  loop::Loop loop_;
};

}  // namespace postern::db
