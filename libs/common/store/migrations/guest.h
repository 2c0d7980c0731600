#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>

#include "libs/common/platform/db/database.h"

// What the host's database can have that would make Postern's schema harmful or
// unsafe there.

namespace postern::migrations {

// A publication that would take in Postern's tables, if there is one.
absl::StatusOr<std::optional<std::string>> FindPublication(db::Transaction& tx);

// Say what would happen under it, and what to do.
std::string WarnOfPublication(std::string_view name);
std::string RefusePublication(std::string_view name);

// Whether the schema was restored without its rights, so that anyone may call
// its functions and hosts cannot reach them.
absl::StatusOr<bool> RightsAreLost(db::Transaction& tx,
                                   const std::string& schema);

// Puts back the rights that the migrations set. False if they were not lost.
absl::StatusOr<bool> RestoreRights(db::Database& db);

}  // namespace postern::migrations
