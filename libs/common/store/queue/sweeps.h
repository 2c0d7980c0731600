#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/pass.h"

// The queue's chores. Each handles at most `limit` deliveries, in every
// environment. An endpoint that is locked, or an entry that the database
// refuses, is left for a later pass and holds up no other.

namespace postern::queue {

// Makes deliveries ready whose backoff has ended, oldest first. If more than
// `limit` are due, it then makes up to as many again ready, a few for each
// endpoint.
absl::StatusOr<Pass> ReadyDueRetries(db::Transaction& tx,
                                     const policy::Policy& defaults, int limit);

// Only the first half of that, and strictly within `limit`.
absl::StatusOr<Pass> ReadyOldestRetries(db::Transaction& tx,
                                        const policy::Policy& defaults,
                                        int limit);

// Takes back leases that ran out, oldest first.
absl::StatusOr<Pass> RescueStranded(db::Transaction& tx,
                                    const policy::Policy& defaults, int limit);

// Exhausts the deliveries of events that have expired.
absl::StatusOr<Pass> ExhaustExpired(db::Transaction& tx,
                                    const policy::Policy& defaults, int limit);

// Exhausts the deliveries of deleted endpoints.
absl::StatusOr<Pass> ExhaustOrphans(db::Transaction& tx,
                                    const policy::Policy& defaults, int limit);

// Exhausts the old deliveries of endpoints that have failed for
// `give_up_after`.
absl::StatusOr<Pass> GiveUp(db::Transaction& tx, const policy::Policy& defaults,
                            int limit);

// Exhausts the deliveries to customers' endpoints that have waited for `age`.
absl::StatusOr<Pass> ExhaustTooOld(db::Transaction& tx,
                                   const policy::Policy& defaults,
                                   absl::Duration age, int limit);

}  // namespace postern::queue
