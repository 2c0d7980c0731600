#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <string>

#include "postern/v1/catalog.pb.h"
#include "services/admin/call.h"

// The calls of postern.v1.CatalogService.

namespace postern::admin {

using TypeEdit = std::function<absl::Status(v1::EventType&, bool fresh)>;

// Applies `edit` to a type or to an empty one, under the catalogue's lock, and
// checks and audits the result.
absl::StatusOr<v1::EventType> EditType(const Call& call,
                                       const std::string& name,
                                       const TypeEdit& edit);

absl::StatusOr<v1::EventType> SetType(const Call& call,
                                      const v1::SetTypeRequest& request);
absl::StatusOr<v1::DeleteTypeResponse> DeleteType(
    const Call& call, const v1::DeleteTypeRequest& request);
absl::StatusOr<v1::ListTypesResponse> ListTypes(
    const Call& call, const v1::ListTypesRequest& request);
absl::StatusOr<v1::ConfigureCatalogResponse> ConfigureCatalog(
    const Call& call, const v1::ConfigureCatalogRequest& request);

}  // namespace postern::admin
