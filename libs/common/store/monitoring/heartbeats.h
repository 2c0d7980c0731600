#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <atomic>
#include <chrono>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/settings/settings.h"

// Services record in the database that they are running, so that one which has
// stopped can be named.

namespace postern::monitoring {

// A service with no heartbeat for this long counts as missing.
inline constexpr absl::Duration kMissingAfter = absl::Seconds(30);

// A loop by which a service records its heartbeat every few seconds, with any
// fault of the installation that `db` has met. `db` must outlive it.
loop::Loop Heartbeat(db::Database& db, settings::Role role);

// Records the heartbeat of a service that has no database connection, whenever
// it calls. Thread-safe; `db` must outlive it.
class RemoteHeartbeat {
 public:
  RemoteHeartbeat(db::Database& db, settings::Role role)
      : db_(db), role_(role) {}

  // One call in every few seconds writes a row, and the rest only read the
  // clock. Call it outside any transaction.
  void Beat();

 private:
  db::Database& db_;
  const settings::Role role_;
  std::atomic<std::chrono::steady_clock::time_point> next_{};
};

// InfinitePast if there has been none.
absl::StatusOr<absl::Time> LastHeartbeat(db::Transaction& tx,
                                         settings::Role role);

}  // namespace postern::monitoring
