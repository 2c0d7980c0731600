#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <memory>
#include <mutex>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/loop/wakeup.h"

namespace postern::dispatcher {

// The listeners that are waiting for their endpoints to have work. One query
// looks on behalf of them all. Thread-safe; `db` must outlive it.
class WaitingListeners {
 public:
  explicit WaitingListeners(db::Database& db);

  // The result is notified when `endpoint` has something to claim, for as long
  // as it is kept. RESOURCE_EXHAUSTED if too many are waiting.
  absl::StatusOr<std::shared_ptr<loop::Wakeup>> Add(EndpointId endpoint);

  // Looks for work now, if anyone is waiting.
  void Look();
  void WakeAll();

  // It must be started.
  loop::Loop& loop() { return loop_; }

 private:
  absl::StatusOr<loop::Progress> WakeReady();

  db::Database& db_;
  std::mutex mutex_;
  std::multimap<EndpointId, loop::Wakeup> waiting_;
  loop::Loop loop_;
};

}  // namespace postern::dispatcher
