#pragma once

#include <absl/status/statusor.h>

#include "postern/v1/usage.pb.h"
#include "services/admin/call.h"

// The calls of postern.v1.UsageService.

namespace postern::admin {

absl::StatusOr<v1::ListUsageResponse> ListUsage(
    const Call& call, const v1::ListUsageRequest& request);
absl::StatusOr<v1::Traffic> GetTraffic(const Call& call,
                                       const v1::GetTrafficRequest& request);

}  // namespace postern::admin
