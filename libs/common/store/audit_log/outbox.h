#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <optional>

#include "libs/common/domain/audit/format.h"
#include "libs/common/platform/crypto/keyring.h"
#include "libs/common/platform/db/database.h"

// postern.audit() writes an entry to a table of its own, so that a host's
// transaction locks no chain. From there it is moved to its chain.

namespace postern::audit_log {

// It is cheap enough to poll.
absl::StatusOr<bool> AnyUnchained(db::Database& db);

// When the entry that has waited longest was written, or about then.
absl::StatusOr<std::optional<absl::Time>> FindOldestUnchained(
    db::Transaction& tx);

// Appends the first entries of up to `chains` chains, each of which gets an
// equal share. It starts after `last`, and sets that to the last chain that it
// met, even if it fails. A row that breaks the rules becomes an entry which
// says so. Only one transaction may do this at a time.
absl::StatusOr<int> ChainNext(db::Transaction& tx,
                              const crypto::Keyring& master, int chains,
                              audit::ChainId& last);

}  // namespace postern::audit_log
