#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/queue/leases.h"
#include "services/dispatcher/dispatcher.h"
#include "services/dispatcher/shipment.h"
#include "services/dispatcher/transformer.h"

namespace postern::dispatcher {

// Hands out deliveries that are ready, as signed requests. Thread-safe;
// the arguments must outlive it.
class Leaser {
 public:
  Leaser(Dispatcher& dispatcher, Transformer& transformer)
      : dispatcher_(dispatcher), transformer_(transformer) {}

  // Adds requests to `shipment`, but for those that go to the transformer
  // first. Tenants share the capacity evenly, but for those that yield, and
  // then each tenant's endpoints do. A lease that is never reported is offered
  // again once it ends, so a receiver may see a delivery twice.
  absl::Status Take(Shipment& shipment);

 private:
  struct Batch;

  absl::StatusOr<queue::Picked> NextCandidates(db::Transaction& tx,
                                               int requests,
                                               policy::Tenants skipped);
  absl::StatusOr<Batch> TakeIn(db::Transaction& tx, Shipment& shipment);
  absl::StatusOr<std::vector<const policy::EndpointState*>> Admit(
      db::Transaction& tx, std::vector<queue::Candidate>& candidates,
      queue::States& states, Shipment& shipment, Batch& batch);

  Dispatcher& dispatcher_;
  Transformer& transformer_;
  std::atomic<bool> found_none_ = false;

  std::mutex mutex_;
  // Leases go round the tenants, and the next one starts after this.
  std::string last_tenant_;
  // When the tenants that yield last had their turn.
  absl::Time last_turn_;
};

}  // namespace postern::dispatcher
