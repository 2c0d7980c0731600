#pragma once

#include <absl/status/statusor.h>

#include "postern/v1/tenant.pb.h"
#include "services/admin/call.h"

// TenantService.

namespace postern::admin {

absl::StatusOr<v1::Tenant> SetTenant(const Call& call,
                                     const v1::SetTenantRequest& request);
absl::StatusOr<v1::Tenant> GetTenant(const Call& call,
                                     const v1::GetTenantRequest& request);
absl::StatusOr<v1::ListTenantsResponse> ListTenants(
    const Call& call, const v1::ListTenantsRequest& request);
absl::StatusOr<v1::DeleteTenantResponse> DeleteTenant(
    const Call& call, const v1::DeleteTenantRequest& request);

}  // namespace postern::admin
