#pragma once

#include <absl/status/statusor.h>

#include "postern/v1/control.pb.h"
#include "services/admin/call.h"

// The calls of postern.v1.ControlService that concern holds.

namespace postern::admin {

absl::StatusOr<v1::Hold> CreateHold(const Call& call,
                                    const v1::CreateHoldRequest& request);
absl::StatusOr<v1::ReleaseHoldResponse> ReleaseHold(
    const Call& call, const v1::ReleaseHoldRequest& request);
absl::StatusOr<v1::ListHoldsResponse> ListHolds(
    const Call& call, const v1::ListHoldsRequest& request);

}  // namespace postern::admin
