#pragma once

#include <absl/time/time.h>

#include <cstddef>
#include <cstdint>
#include <map>

#include "libs/common/domain/ids.h"
#include "libs/common/store/queue/leases.h"
#include "postern/internal/v1/lease.pb.h"
#include "services/dispatcher/dispatcher.h"
#include "services/dispatcher/outcomes.h"
#include "services/dispatcher/recipient.h"

namespace postern::dispatcher {

// What a sender can start now.
struct Capacity {
  int requests = 0;
  int64_t bytes = 0;
  // As in LeaseRequest.
  bool extended = false;
};

// Fills one LeaseResponse with signed requests. The arguments must outlive it.
class Shipment {
 public:
  Shipment(Dispatcher& dispatcher, OwnReports& reports, Capacity free,
           internal::v1::LeaseResponse& response)
      : dispatcher_(dispatcher),
        reports_(reports),
        free_(free),
        response_(response) {}

  // What is left.
  const Capacity& free() const { return free_; }
  bool full() const { return free_.requests <= 0 || free_.bytes <= 0; }

  // Whether the sender can serve an endpoint, and there is room for its
  // connection. If so, that room is kept for it.
  bool Admit(const Recipient& recipient);

  // Renders a lease of an endpoint that has been admitted, which began `age`
  // ago. Call it outside any transaction.
  void Add(Recipient& recipient, const queue::Lease& lease,
           absl::Duration age = absl::ZeroDuration());

 private:
  struct Admitted {
    // A response has one connection for an endpoint, so all of its requests
    // must have been leased with the same settings.
    size_t version = 0;
    bool lacks_connection = false;
  };

  Dispatcher& dispatcher_;
  OwnReports& reports_;
  Capacity free_;
  internal::v1::LeaseResponse& response_;
  std::map<EndpointId, Admitted> admitted_;
  size_t connection_cost_ = 0;
};

}  // namespace postern::dispatcher
