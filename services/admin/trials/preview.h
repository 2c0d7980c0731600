#pragma once

#include <absl/status/statusor.h>

#include "postern/v1/endpoint_service.pb.h"
#include "services/admin/call.h"

namespace postern::admin {

// Runs a transformation on a sample, and sends nothing.
absl::StatusOr<v1::TransformationPreview> PreviewTransformation(
    const Call& call, const v1::PreviewTransformationRequest& request);

}  // namespace postern::admin
