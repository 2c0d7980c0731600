#pragma once

#include <absl/status/status.h>

#include <optional>
#include <string>
#include <string_view>

#include "libs/common/platform/db/database.h"

namespace postern::migrations {

// A migration that builds an index while hosts go on writing to its table.
class ConcurrentIndex {
 public:
  // Empty unless `sql` begins, after any comments, with `CREATE [UNIQUE] INDEX
  // CONCURRENTLY name ON table`.
  static std::optional<ConcurrentIndex> Parse(std::string_view sql);

  // Builds it on another connection, since PostgreSQL cannot do so in a
  // transaction. `tx` waits meanwhile, and so keeps its locks. It picks up
  // after a try that was interrupted.
  absl::Status Build(db::Database& db, db::Transaction& tx) const;

  // What stands for it in a transaction. That builds the index if the table is
  // small, and otherwise fails with the statement to run first.
  std::string Script(std::string_view schema) const;

 private:
  // `schema` is empty, or ends in a dot.
  std::string Statement(std::string_view how, std::string_view schema) const;

  bool unique_ = false;
  std::string name_;
  std::string table_;
  // What follows the table's name.
  std::string definition_;
};

}  // namespace postern::migrations
