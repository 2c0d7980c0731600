#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <string_view>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/pass.h"

namespace postern::chores {

// Runs `body` in a transaction during which no other replica runs `chore`. The
// lock ends with the transaction, so it needs no session and a crash frees it.
absl::StatusOr<Pass> RunExclusively(
    db::Database& db, std::string_view chore, db::IfLocked if_locked,
    const std::function<absl::StatusOr<Pass>(db::Transaction&)>& body,
    const db::TransactionOptions& options = {});

}  // namespace postern::chores
