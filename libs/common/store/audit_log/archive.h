#pragma once

#include <absl/status/statusor.h>

#include "libs/common/domain/audit/format.h"
#include "libs/common/platform/db/database.h"
#include "postern/v1/audit_chain.pb.h"

// The two halves of ArchiveAuditChain. `chain` takes the place of the request's
// environment and scope.

namespace postern::audit_log {

// Checks that the request's entries may leave the live chain, and signs their
// anchor unless it is a dry run. False if they have left it already. No stream
// may be fed meanwhile.
absl::StatusOr<bool> AnchorChain(db::Transaction& tx, const audit::Keys& keys,
                                 const audit::ChainId& chain,
                                 const v1::ArchiveAuditChainRequest& request);

// Deletes the next of the request's entries, if a trusted anchor covers them.
absl::StatusOr<v1::ArchiveAuditChainResponse> DeleteArchived(
    db::Transaction& tx, const audit::Keys& keys, const audit::ChainId& chain,
    const v1::ArchiveAuditChainRequest& request);

}  // namespace postern::audit_log
