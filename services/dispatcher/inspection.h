#pragma once

#include <absl/status/statusor.h>

#include <set>
#include <string>
#include <vector>

#include "libs/common/domain/events/stored.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/sandbox/pool.h"
#include "libs/common/store/event_log/findings.h"
#include "libs/common/store/outbox/dead_letters.h"

namespace postern::dispatcher {

// What fan-out has learnt from the payloads of the types that have a schema or
// search pointers.
struct Inspection {
  // Reads and checks the payloads of a batch. To keep the others from waiting,
  // it drops a tenant's events from the batch once it has taken long. With
  // `leave_slow` it does so at once for a tenant whose checks have been slow.
  static absl::StatusOr<Inspection> Of(db::Transaction& tx,
                                       sandbox::Pool& sandboxes,
                                       bool leave_slow,
                                       std::vector<events::Matched>& batch);

  // Takes the events that an enforced schema refuses out of a batch that has
  // left the outbox, and makes them dead letters.
  absl::Status Refuse(db::Transaction& tx,
                      std::vector<events::Matched>& batch) const;

  // Call it once the transaction has committed.
  void Count() const;

  std::vector<event_log::Finding> findings;
  // The events that broke a schema, by whether it is enforced.
  std::vector<outbox::Refusal> refusals;
  std::vector<outbox::Refusal> warnings;
  std::set<std::string> slow_tenants;
};

}  // namespace postern::dispatcher
