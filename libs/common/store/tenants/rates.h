#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <set>
#include <string>

#include "libs/common/domain/policy/rate.h"
#include "libs/common/platform/db/database.h"

namespace postern::tenants {

// Tenants' rate limits, by their keys.
using Rates = std::map<std::string, policy::Rate>;

// Locks and reads some tenants' limits. It leaves out those that are locked
// already.
absl::StatusOr<Rates> TryLockRates(db::Transaction& tx,
                                   const std::set<std::string>& tenant_keys);

absl::Status StoreRates(db::Transaction& tx, const Rates& rates);

}  // namespace postern::tenants
