#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "libs/common/platform/crypto/keyring.h"
#include "libs/common/platform/db/database.h"
#include "postern/v1/audit.pb.h"
#include "postern/v1/audit_chain.pb.h"

namespace postern::audit_log {

// What to do with an entry whose idempotency key was used for another one.
enum class IfKeyIsTaken : uint8_t {
  kFail,     // All the entries fail, with ALREADY_EXISTS.
  kDropKey,  // It is appended without its key.
};

// Appends entries in the order given, and returns their records. One that
// repeats an earlier one, with its idempotency key, gets that one's record.
//
// Their chains stay locked until `tx` ends, so call it last. `master` may be
// null if no entry has a personal field.
absl::StatusOr<std::vector<v1::AuditRecord>> Append(
    db::Transaction& tx, const crypto::Keyring* master,
    std::string_view environment, std::string_view recorded_by,
    std::span<const v1::AuditEntry> entries,
    IfKeyIsTaken if_taken = IfKeyIsTaken::kFail);

}  // namespace postern::audit_log
