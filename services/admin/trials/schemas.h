#pragma once

#include <absl/status/statusor.h>

#include "postern/v1/catalog.pb.h"
#include "services/admin/call.h"

// The calls that try a schema, and change nothing.

namespace postern::admin {

absl::StatusOr<v1::CheckPayloadResponse> CheckPayload(
    const Call& call, const v1::CheckPayloadRequest& request);
absl::StatusOr<v1::CheckEventsResponse> CheckEvents(
    const Call& call, const v1::CheckEventsRequest& request);

}  // namespace postern::admin
