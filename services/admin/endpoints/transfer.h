#pragma once

#include <absl/status/statusor.h>

#include "postern/v1/transfer.pb.h"
#include "services/admin/call.h"

// The calls of postern.v1.TransferService.

namespace postern::admin {

absl::StatusOr<v1::ImportEndpointsResponse> ImportEndpoints(
    const Call& call, const v1::ImportEndpointsRequest& request);
absl::StatusOr<v1::ExportEndpointsResponse> ExportEndpoints(
    const Call& call, const v1::ExportEndpointsRequest& request);
absl::StatusOr<v1::EndpointSecret> GetEndpointSecret(
    const Call& call, const v1::GetEndpointSecretRequest& request);

}  // namespace postern::admin
