#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string_view>
#include <vector>

#include "libs/common/platform/crypto/keyring.h"
#include "libs/common/platform/db/database.h"
#include "postern/v1/audit.pb.h"
#include "postern/v1/audit_chain.pb.h"

namespace postern::audit_log {

// Appends entries in the order given, and returns their records. One that
// repeats an idempotency key gets the first one's record, or fails them all
// with ALREADY_EXISTS if it differs.
//
// Their chains stay locked until `tx` ends, so call it last. `master` may be
// null if no entry has a personal field.
absl::StatusOr<std::vector<v1::AuditRecord>> Append(
    db::Transaction& tx, const crypto::Keyring* master,
    std::string_view environment, std::string_view recorded_by,
    std::span<const v1::AuditEntry> entries);

}  // namespace postern::audit_log
