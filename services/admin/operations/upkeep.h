#pragma once

#include <absl/status/statusor.h>

#include "postern/v1/upkeep.pb.h"
#include "services/admin/call.h"

// The calls of postern.v1.UpkeepService.

namespace postern::admin {

absl::StatusOr<v1::InstallationStatus> GetStatus(
    const Call& call, const v1::GetStatusRequest& request);
absl::StatusOr<v1::PruneResponse> Prune(const Call& call,
                                        const v1::PruneRequest& request);
absl::StatusOr<v1::ListChoresResponse> ListChores(
    const Call& call, const v1::ListChoresRequest& request);
absl::StatusOr<v1::RunChoreResponse> RunChore(
    const Call& call, const v1::RunChoreRequest& request);

}  // namespace postern::admin
