#pragma once

#include <absl/status/statusor.h>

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
// then their states. The writer is left to be flushed.
absl::StatusOr<Writer> Enqueue(db::Transaction& tx,
                               const policy::Policy& defaults,
                               std::span<const events::Matched> events);

// The endpoints that Enqueue would lock.
std::vector<EndpointId> MatchedEndpoints(
    std::span<const events::Matched> events);

// Stores events that are for one endpoint alone, enqueues them, and returns
// their ids. `tenant_key` is the endpoint's.
absl::StatusOr<std::vector<EventId>> EnqueueDirect(
    db::Transaction& tx, const policy::Policy& defaults,
    const events::Subscription& endpoint, std::string_view tenant_key,
    std::string_view type, std::span<const event_log::DirectEvent> direct);

}  // namespace postern::queue
