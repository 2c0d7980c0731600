#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/deliveries/search.h"
#include "libs/common/store/entry_key.h"
#include "libs/common/store/position.h"
#include "libs/common/store/queue/writer.h"
#include "services/admin/call.h"

// Recovery searches without locks, locks what it has found, and then reads that
// again. Locks come in the order that docs/architecture.md lists.

namespace postern::admin {

// Locks deliveries, with their endpoints' states and their events.
absl::StatusOr<queue::Writer> LockDeliveries(
    db::Transaction& tx, const Call& call, std::span<const Position> positions);

// The queue's keys for those of the deliveries that are unsettled.
std::vector<EntryKey> EntryKeysOf(
    std::span<const deliveries::StoredDelivery> stored);

// Exhausts as DISCARDED those of the locked deliveries that are unsettled, and
// flushes the writer.
absl::Status DiscardDeliveries(
    queue::Writer& writer, std::span<const deliveries::StoredDelivery> stored);

}  // namespace postern::admin
