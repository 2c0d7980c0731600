#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <string>

#include "postern/v1/tenant.pb.h"
#include "services/admin/call.h"

// TenantService.

namespace postern::admin {

using TenantEdit = std::function<absl::Status(v1::Tenant&, bool fresh)>;

// Registers a tenant unless it is, applies `edit` under its lock, and checks
// and audits the result.
absl::StatusOr<v1::Tenant> EditTenant(db::Transaction& tx, const Call& call,
                                      const std::string& id,
                                      const TenantEdit& edit);

absl::StatusOr<v1::Tenant> SetTenant(const Call& call,
                                     const v1::SetTenantRequest& request);
absl::StatusOr<v1::Tenant> GetTenant(const Call& call,
                                     const v1::GetTenantRequest& request);
absl::StatusOr<v1::ListTenantsResponse> ListTenants(
    const Call& call, const v1::ListTenantsRequest& request);
absl::StatusOr<v1::DeleteTenantResponse> DeleteTenant(
    const Call& call, const v1::DeleteTenantRequest& request);

}  // namespace postern::admin
