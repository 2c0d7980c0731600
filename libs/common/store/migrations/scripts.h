#pragma once

#include <span>
#include <string>
#include <string_view>

#include "libs/common/store/migrations/migration.h"

// The SQL that the migrator runs is also what it prints for other tools, so the
// two leave the same schema. `schema` must be valid as the setting.

namespace postern::migrations {

// Makes the schema and its table of migrations if they are missing, and fills
// that in after a dump without rows.
std::string PrepareScript(std::string_view schema,
                          std::span<const Migration> migrations);

// Records that the migration with this place, from 1, has run.
std::string RecordScript(const Migration& migration, size_t number);

// Wraps statements, and a PL/pgSQL `guard` that comes before them, as one
// statement in which names resolve in `schema`.
std::string InSchema(std::string_view schema, std::string_view statements,
                     std::string_view guard = "");

struct PrintOptions {
  std::string schema;
  // How many migrations the schema has.
  size_t from = 0;
  bool despite_publication = false;
  // Adds the view `emitted` and the function `reset()`.
  bool test_kit = false;
};

// What brings a schema up to date, for a tool other than Postern to run.
std::string Print(std::span<const Migration> migrations,
                  const PrintOptions& options);

}  // namespace postern::migrations
