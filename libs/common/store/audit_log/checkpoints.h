#pragma once

#include <absl/status/statusor.h>

#include "libs/common/domain/audit/format.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/audit_log/chains.h"
#include "postern/v1/audit_chain.pb.h"

namespace postern::audit_log {

// One step of CheckpointAudit. `selection` takes the place of the request's
// environment and scopes.
absl::StatusOr<v1::CheckpointAuditResponse> CheckpointChains(
    db::Transaction& tx, const audit::Keys& keys,
    const ChainSelection& selection, const v1::CheckpointAuditRequest& request);

}  // namespace postern::audit_log
