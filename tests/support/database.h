#pragma once

#include <absl/status/statusor.h>

#include <cstdlib>
#include <memory>
#include <string>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/db/params.h"
#include "libs/common/platform/db/rows.h"
#include "libs/common/platform/db/statement.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/store/migrations/migrate.h"
#include "tests/support/status.h"

namespace postern {

// Settings for a new schema in the cluster that scripts/test starts.
inline settings::Settings TestSettings() {
  const char* url = std::getenv("POSTERN_TEST_DATABASE_URL");
  if (url == nullptr) {
    throw std::runtime_error("run this under tests/harness/with-postgres.js");
  }
  settings::Settings settings = settings::DefaultSettings();
  settings.database_url = url;
  settings.schema = FormatId("test_", RandomId());
  return settings;
}

inline std::unique_ptr<db::Database> MigratedDatabase() {
  std::unique_ptr<db::Database> db = Must(db::Database::Open(TestSettings()));
  Must(migrations::Migrate(*db));
  return db;
}

inline absl::StatusOr<db::Result> RunSql(db::Database& db,
                                         const std::string& sql) {
  return db.Transact([&](db::Transaction& tx) { return tx.Script(sql); });
}

// Runs a statement that no .sql file holds. Each argument is a db::Value or a
// db::Array.
inline absl::StatusOr<db::Result> RunWith(db::Database& db,
                                          const db::Statement& statement,
                                          const auto&... arguments) {
  db::Params params;
  (arguments.AddTo(params), ...);
  return db.Transact(
      [&](db::Transaction& tx) { return tx.Run(statement, params); });
}

}  // namespace postern
