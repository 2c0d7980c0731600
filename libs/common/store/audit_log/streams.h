#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <vector>

#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/crypto/keyring.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/pass.h"
#include "postern/v1/audit.pb.h"

namespace postern::audit_log {

// Writes deliveries for some of the entries and checkpoints that streams have
// yet to be given. Only one transaction may do so at a time.
absl::StatusOr<Pass> FeedStreams(db::Transaction& tx,
                                 const policy::Policy& defaults, int limit);

// The entries that one such delivery stands for, with their personal fields.
absl::StatusOr<std::vector<v1::AuditEntry>> ReadBatch(
    db::Transaction& tx, const crypto::Keyring& master,
    const audit::ChainId& chain, int64_t first, int64_t last);

}  // namespace postern::audit_log
