#pragma once

#include <absl/status/statusor.h>

#include "postern/v1/endpoint.pb.h"
#include "postern/v1/endpoint_service.pb.h"
#include "services/admin/call.h"

// The calls of postern.v1.EndpointService.

namespace postern::admin {

absl::StatusOr<v1::Endpoint> CreateEndpoint(
    const Call& call, const v1::CreateEndpointRequest& request);
absl::StatusOr<v1::Endpoint> GetEndpoint(const Call& call,
                                         const v1::GetEndpointRequest& request);
absl::StatusOr<v1::ListEndpointsResponse> ListEndpoints(
    const Call& call, const v1::ListEndpointsRequest& request);
absl::StatusOr<v1::Endpoint> UpdateEndpoint(
    const Call& call, const v1::UpdateEndpointRequest& request);
absl::StatusOr<v1::DeleteEndpointResponse> DeleteEndpoint(
    const Call& call, const v1::DeleteEndpointRequest& request);
absl::StatusOr<v1::Endpoint> PauseEndpoint(
    const Call& call, const v1::PauseEndpointRequest& request);
absl::StatusOr<v1::Endpoint> ResumeEndpoint(
    const Call& call, const v1::ResumeEndpointRequest& request);
absl::StatusOr<v1::Endpoint> DisableEndpoint(
    const Call& call, const v1::DisableEndpointRequest& request);
absl::StatusOr<v1::Endpoint> RotateEndpointSecret(
    const Call& call, const v1::RotateEndpointSecretRequest& request);
absl::StatusOr<v1::EndpointHealth> GetEndpointHealth(
    const Call& call, const v1::GetEndpointHealthRequest& request);
absl::StatusOr<v1::EndpointHealth> ResetEndpointHealth(
    const Call& call, const v1::ResetEndpointHealthRequest& request);

}  // namespace postern::admin
