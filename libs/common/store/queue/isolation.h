#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <set>
#include <span>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/entry_key.h"
#include "libs/common/store/queue/states.h"

namespace postern::queue {

// Keeps a locked endpoint, or an entry that the database refuses, from holding
// up the rest of a batch that many tenants share.

// Does the work of some keys, all of it or none. It returns the endpoints that
// it passed over because they were locked.
using BatchWork = std::function<absl::StatusOr<std::set<EndpointId>>(
    std::span<const EntryKey>, db::IfLocked)>;

struct Leftovers {
  // The endpoints that have keys whose work was not done.
  std::set<EndpointId> endpoints;
  // Set if the database refused some of the work.
  absl::Status refusal;
};

// Gives `work` all the keys. If that fails, it passes over locked endpoints and
// halves the batch until the rest is done. It fails only if the database is
// unavailable.
absl::StatusOr<Leftovers> WorkAroundFaults(std::span<const EntryKey> keys,
                                           db::IfLocked first_try,
                                           const BatchWork& work);

// The endpoints of `keys` that are missing from `locked`.
std::set<EndpointId> PassedOver(std::span<const EntryKey> keys,
                                const States& locked);

}  // namespace postern::queue
