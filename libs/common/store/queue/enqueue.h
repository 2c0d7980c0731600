#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "libs/common/domain/events/stored.h"
#include "libs/common/domain/events/subscription.h"
#include "libs/common/domain/ids.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/event_log/insert.h"
#include "libs/common/store/queue/writer.h"

namespace postern::queue {

// Writes a delivery and a queue entry for each match, and numbers each
// endpoint's in the order of `events`. It locks the endpoints' sequences and
// then their states.
absl::Status Enqueue(db::Transaction& tx, const policy::Policy& defaults,
                     std::span<const events::Matched> events);

// Enqueue in two steps, so that the caller's statements can share the round
// trip that locks the states. `tx` and `defaults` must outlive it.
class Enqueuer {
 public:
  Enqueuer(db::Transaction& tx, const policy::Policy& defaults,
           std::span<const events::Matched> events);

  const std::vector<EndpointId>& endpoints() const { return endpoints_; }
  // Whether its work takes little time beside its round trips.
  bool small() const;

  // Statements that come after this run under the locks.
  absl::Status AskToLock();
  // The writer is left to be flushed.
  absl::StatusOr<Writer> Finish();

 private:
  absl::Status WriteHistory();

  db::Transaction& tx_;
  const policy::Policy& defaults_;
  // Going by endpoint and then by sequence keeps inserts on few index pages.
  std::vector<Entry> entries_;
  std::vector<EndpointId> endpoints_;
  // Each endpoint's first sequence.
  db::Later<std::map<EndpointId, int64_t>> firsts_;
  db::Later<States> states_;
};

// Stores events that are for one endpoint alone, enqueues them, and returns
// their ids. `tenant_key` is the endpoint's.
absl::StatusOr<std::vector<EventId>> EnqueueDirect(
    db::Transaction& tx, const policy::Policy& defaults,
    const events::Subscription& endpoint, std::string_view tenant_key,
    std::string_view type, std::span<const event_log::DirectEvent> direct);

}  // namespace postern::queue
