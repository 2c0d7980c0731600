#pragma once

#include <absl/status/statusor.h>

#include "postern/v1/catalog.pb.h"
#include "services/admin/call.h"

// The calls of postern.v1.CatalogService.

namespace postern::admin {

absl::StatusOr<v1::EventType> SetType(const Call& call,
                                      const v1::SetTypeRequest& request);
absl::StatusOr<v1::DeleteTypeResponse> DeleteType(
    const Call& call, const v1::DeleteTypeRequest& request);
absl::StatusOr<v1::ListTypesResponse> ListTypes(
    const Call& call, const v1::ListTypesRequest& request);
absl::StatusOr<v1::ConfigureCatalogResponse> ConfigureCatalog(
    const Call& call, const v1::ConfigureCatalogRequest& request);

}  // namespace postern::admin
