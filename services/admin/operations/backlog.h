#pragma once

#include <absl/status/statusor.h>

#include "postern/v1/backlog.pb.h"
#include "services/admin/call.h"

// The calls of postern.v1.BacklogService.

namespace postern::admin {

absl::StatusOr<v1::Backlog> GetBacklog(const Call& call,
                                       const v1::GetBacklogRequest& request);
absl::StatusOr<v1::DeliveryBacklog> GetDeliveryBacklog(
    const Call& call, const v1::GetDeliveryBacklogRequest& request);

}  // namespace postern::admin
