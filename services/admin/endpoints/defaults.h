#pragma once

#include <absl/status/statusor.h>

#include "postern/v1/endpoint.pb.h"
#include "postern/v1/endpoint_service.pb.h"
#include "services/admin/call.h"

namespace postern::admin {

absl::StatusOr<v1::EndpointDefaults> GetEndpointDefaults(
    const Call& call, const v1::GetEndpointDefaultsRequest& request);
absl::StatusOr<v1::EndpointDefaults> SetEndpointDefaults(
    const Call& call, const v1::SetEndpointDefaultsRequest& request);

// Gives a new endpoint those of the environment's defaults that it leaves out.
absl::Status ApplyDefaults(const Call& call, v1::Endpoint& given);

}  // namespace postern::admin
