#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <functional>

#include "libs/common/platform/db/database.h"

namespace postern::db {

// Ways to keep one party's lock from holding up the others.

// A lock timeout that gives up on any lock which someone is really holding.
inline constexpr absl::Duration kNoWait = absl::Milliseconds(1);

// Runs `body` in a transaction, and again for up to `patience` while it meets a
// lock. It sleeps between tries, so it holds none of the pool's connections
// while it waits.
absl::Status TransactWhenUnlocked(
    Database& db, absl::Duration patience,
    const std::function<absl::Status(Transaction&)>& body,
    const TransactionOptions& options = {.lock_timeout = kNoWait});

}  // namespace postern::db
