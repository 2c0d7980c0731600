#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/position.h"
#include "postern/v1/tenant.pb.h"

// The tenants that are registered.

namespace postern::tenants {

absl::StatusOr<std::optional<v1::Tenant>> Read(db::Transaction& tx,
                                               std::string_view tenant_key);

// The next `limit` of an environment's, by id.
absl::StatusOr<std::vector<v1::Tenant>> List(db::Transaction& tx,
                                             std::string_view environment,
                                             std::string_view after, int limit);

// The same by application id, which begins with the time of the registration.
// An empty `after` is the start.
absl::StatusOr<std::vector<v1::Tenant>> ListByApplication(
    db::Transaction& tx, std::string_view environment, Order order,
    std::string_view after, int limit);

// The keys of the tenants that have some application ids or uids. Those are
// given as keys too, and one that nobody has is left out.
absl::StatusOr<std::map<std::string, std::string>> Resolve(
    db::Transaction& tx, std::span<const std::string> alias_keys);

// Registers a tenant unless it is, and keeps others from changing it. Returns
// whether it is new.
absl::StatusOr<bool> Lock(db::Transaction& tx, std::string_view tenant_key);

// Locks a registration if there is one, and returns whether there is.
absl::StatusOr<bool> Keep(db::Transaction& tx, std::string_view tenant_key);

// Replaces a registration that is locked. ALREADY_EXISTS if another has one of
// its names.
absl::Status Write(db::Transaction& tx, std::string_view tenant_key,
                   const v1::Tenant& tenant);

// Returns whether there was such a registration.
absl::StatusOr<bool> Delete(db::Transaction& tx, std::string_view tenant_key);

absl::StatusOr<bool> AnyLimited(db::Transaction& tx);

}  // namespace postern::tenants
