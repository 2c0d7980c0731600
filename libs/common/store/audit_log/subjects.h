#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/crypto/keyring.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/sealed.h"
#include "postern/v1/audit.pb.h"
#include "postern/v1/audit_chain.pb.h"

// Personal fields are encrypted under their subjects' keys before they are
// hashed. Destroying a key thus erases them and changes no entry.

namespace postern::audit_log {

// Records that have the entries' personal fields and key ids, and nothing else.
// It makes the keys that are missing.
absl::StatusOr<std::vector<v1::AuditRecord>> SealPersonalFields(
    db::Transaction& tx, const crypto::Keyring& master,
    std::string_view environment, std::span<const v1::AuditEntry> entries);

// The records as the API shows them, with the personal fields that can still be
// read.
absl::StatusOr<std::vector<v1::AuditEntry>> OpenRecords(
    db::Transaction& tx, const crypto::Keyring& master,
    std::span<const v1::AuditRecord> records);

// Returns whether the subject had a key.
absl::StatusOr<bool> EraseSubject(db::Transaction& tx,
                                  std::string_view environment,
                                  std::string_view subject);

extern const SealedTable kSealedSubjectKeys;

}  // namespace postern::audit_log
