#pragma once

#include <span>
#include <string_view>

#include "libs/common/platform/db/params.h"
#include "libs/common/platform/db/rows.h"

namespace postern::db {

struct Column {
  std::string_view name;
  std::string_view type;
};

// The text of one .sql file, and the columns that the file says it returns.
//
// For each file the build declares a struct in its folder's "sql.h". That has
// the statement as `kStatement`, a field for each parameter, and a `Row`.
struct Statement {
  const char* name;
  const char* sql;
  std::span<const Column> columns;
};

}  // namespace postern::db
