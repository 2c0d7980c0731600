#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/migrations/migration.h"

namespace postern::migrations {

// The migrations in this program, in order.
std::span<const Migration> All();

// Applies the migrations that the schema lacks and returns their names. Any
// number of processes may call it at once. FAILED_PRECONDITION, naming the
// migration, if the schema has another version of one or has skipped one.
absl::StatusOr<std::vector<std::string>> Migrate(
    db::Database& db, std::span<const Migration> migrations = All());

// How many of the migrations the schema has.
absl::StatusOr<size_t> CountApplied(
    db::Database& db, std::span<const Migration> migrations = All());

// OK once every migration has run, as it is written here. A newer schema is
// fine.
absl::Status CheckSchema(db::Database& db,
                         std::span<const Migration> migrations = All());

}  // namespace postern::migrations
