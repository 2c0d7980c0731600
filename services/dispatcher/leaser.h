#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/queue/leases.h"
#include "postern/internal/v1/lease.pb.h"
#include "services/dispatcher/dispatcher.h"

namespace postern::dispatcher {

// What a sender can start now.
struct Capacity {
  int requests = 0;
  int64_t bytes = 0;
};

// Hands out deliveries that are ready, as signed requests. Thread-safe;
// `dispatcher` must outlive it.
class Leaser {
 public:
  explicit Leaser(Dispatcher& dispatcher) : dispatcher_(dispatcher) {}

  // Adds requests to `response`, or none if nothing is ready. Tenants share the
  // capacity evenly, but for those that yield, and then each tenant's endpoints
  // do. A lease that is never reported is offered again once it ends, so a
  // receiver may see a delivery twice.
  absl::Status Take(Capacity free, internal::v1::LeaseResponse& response);

 private:
  struct Batch;

  absl::StatusOr<queue::Picked> NextCandidates(db::Transaction& tx,
                                               int requests,
                                               policy::Tenants skipped);
  absl::StatusOr<Batch> TakeIn(db::Transaction& tx, Capacity free);

  Dispatcher& dispatcher_;
  std::atomic<bool> found_none_ = false;

  std::mutex mutex_;
  // Leases go round the tenants, and the next one starts after this.
  std::string last_tenant_;
  // When the tenants that yield last had their turn.
  absl::Time last_turn_;
};

}  // namespace postern::dispatcher
