#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string_view>
#include <vector>

#include "postern/v1/key.pb.h"

// The first of two questions about a call: whether its key may make it at all.
// access.h answers the second, about what the call touches.

namespace postern::access {

// The metadata that narrows a call to one tenant. The second is for a name that
// is not printable ASCII.
inline constexpr const char* kTenantMetadata = "postern-tenant";
inline constexpr const char* kBinaryTenantMetadata = "postern-tenant-bin";

// The key that a call acts with.
using Caller = std::shared_ptr<const v1::Key>;

// What a call says about itself, beside its key.
struct Call {
  // The `access` option of its RPC.
  const v1::Access& rule;
  // Each value of the metadata above.
  std::vector<std::string_view> tenants;
  // Its credential says that there is such a value.
  bool must_narrow = false;
  // The request sets `all_environments`.
  bool all_environments = false;
};

// Returns `key` as the call narrows it, or else PERMISSION_DENIED. A narrowed
// key is what a key made for that tenant would be. An empty tenant is
// INVALID_ARGUMENT, since a bug can easily make one.
absl::StatusOr<Caller> Admit(Caller key, const Call& call);

}  // namespace postern::access
