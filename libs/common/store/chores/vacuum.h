#pragma once

#include <absl/status/statusor.h>

#include <chrono>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/store/pass.h"

namespace postern::chores {

// Vacuums the busy tables. Under load they turn over in seconds, and each dead
// row is in the way of claims and leases, while autovacuum looks once a minute.
// Replicas skip a table that another is vacuuming. Not thread-safe; `db` must
// outlive it.
class Vacuum {
 public:
  static constexpr loop::Pace kPace{absl::Seconds(2), absl::Seconds(5)};

  explicit Vacuum(db::Database& db) : db_(db) {}

  absl::StatusOr<Pass> Run();

 private:
  db::Database& db_;
  std::chrono::steady_clock::time_point rest_until_;
};

}  // namespace postern::chores
