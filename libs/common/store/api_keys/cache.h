#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "libs/common/domain/access/call.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/loop.h"

namespace postern::api_keys {

// Finds keys by their secrets. It remembers a good one for a few seconds, which
// is how long a revoked one can still work, and renews one that is in use
// before that. All other secrets share one query at a time, so a flood of wrong
// ones takes one connection and delays no key that is known. Thread-safe; `db`
// must outlive it.
class Cache {
 public:
  // It gets the working key, or UNAUTHENTICATED. It must not block.
  using Found = std::function<void(const absl::StatusOr<access::Caller>&)>;

  explicit Cache(db::Database& db);

  // Never blocks. `found` is called at once, or else on the cache's thread.
  void Find(std::string_view secret, Found found);

 private:
  using Clock = std::chrono::steady_clock;
  // Those who wait, by the hash of their secret.
  using Wanted = std::map<std::string, std::vector<Found>>;

  struct Known {
    access::Caller key;
    Clock::time_point read_at;
    bool renewing = false;
  };

  loop::Progress LookUp();
  Wanted TakeWanted();
  void ForgetStale(Clock::time_point now);

  db::Database& db_;
  std::mutex mutex_;
  std::unordered_map<std::string, Known> known_;
  Clock::time_point tidied_at_;
  Wanted wanted_;
  loop::Loop loop_;
};

}  // namespace postern::api_keys
