#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <string_view>
#include <vector>

#include "postern/v1/key.pb.h"

namespace postern::access {

bool Permits(const v1::Key& key, v1::Key::Permission permission);

// PERMISSION_DENIED unless `key` has `permission`.
absl::Status Require(const v1::Key& key, v1::Key::Permission permission);

// Whether a permission reaches past one tenant, so that a tenant's key cannot
// have it.
bool SpansTenants(int permission);

// The permissions that "emit", "consume", "read" or "admin" stands for. A
// tenant's admin is not an operator.
absl::StatusOr<std::vector<v1::Key::Permission>> PresetPermissions(
    std::string_view preset, bool for_tenant);

// Infinite if it does not expire.
absl::Time ExpiryOf(const v1::Key& key);

// Accepts a key that is to be made. An error names the field.
absl::Status CheckNewKey(const v1::Key& key, absl::Time now);

}  // namespace postern::access
