#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/queue/leases.h"
#include "services/dispatcher/dispatcher.h"
#include "services/dispatcher/recipient.h"
#include "services/dispatcher/sharing.h"
#include "services/dispatcher/shipment.h"
#include "services/dispatcher/transformer.h"

namespace postern::dispatcher {

// Hands out deliveries that are ready, as signed requests. Thread-safe;
// the arguments must outlive it.
class Leaser {
 public:
  // What one transaction has leased.
  struct Batch {
    std::map<EndpointId, std::shared_ptr<Recipient>> recipients;
    queue::Leases leases;
    // As in queue::Picked.
    bool set_aside = false;
  };

  Leaser(Dispatcher& dispatcher, Transformer& transformer)
      : dispatcher_(dispatcher), transformer_(transformer) {}

  // Adds requests to `shipment`, but for those that go to the transformer
  // first. Tenants share the capacity evenly, but for those that yield, and
  // then each tenant's endpoints do. A lease that is never reported is offered
  // again once it ends, so a receiver may see a delivery twice.
  absl::Status Take(Shipment& shipment);

  // Whether the last lease did not reach every tenant.
  bool left_work() const { return left_work_; }

  // Take in two halves, for a Handover. Rendering and signing wait until its
  // transaction has committed.
  absl::StatusOr<Batch> TakeHanded(db::Transaction& tx, queue::Writer& writer,
                                   std::vector<queue::Candidate> candidates,
                                   Shipment& shipment);
  void Ship(const Batch& batch, Shipment& shipment);

 private:
  absl::StatusOr<queue::Picked> NextCandidates(db::Transaction& tx,
                                               int requests,
                                               policy::Tenants skipped);
  absl::StatusOr<Batch> TakeIn(db::Transaction& tx, Shipment& shipment);
  absl::StatusOr<Batch> LeaseFrom(db::Transaction& tx, queue::Writer& writer,
                                  std::vector<queue::Candidate>& candidates,
                                  Sharing& sharing, Shipment& shipment);
  absl::StatusOr<std::vector<const policy::EndpointState*>> Admit(
      db::Transaction& tx, std::vector<queue::Candidate>& candidates,
      queue::States& states, Shipment& shipment, Batch& batch);

  Dispatcher& dispatcher_;
  Transformer& transformer_;
  std::atomic<bool> left_work_ = false;

  std::mutex mutex_;
  // Leases go round the tenants, and the next one starts after this.
  std::string last_tenant_;
  // When the tenants that yield last had their turn.
  absl::Time last_turn_;
};

}  // namespace postern::dispatcher
