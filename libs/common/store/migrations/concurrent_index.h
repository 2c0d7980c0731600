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

 private:
  std::string name_;
  // The statement, split where its table's name begins.
  std::string head_;
  std::string tail_;
};

}  // namespace postern::migrations
