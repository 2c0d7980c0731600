#pragma once

#include <string_view>

namespace postern::migrations {

// A numbered .sql file of this folder. Once it is released it never changes.
//
// Each runs in a transaction of its own. The exception is one that holds only a
// CREATE INDEX CONCURRENTLY, which is how a table that can be large gets an
// index.
struct Migration {
  // The file's name without `.sql`. It begins with a number of four digits.
  std::string_view name;
  // The SHA-256 of `sql`, in hexadecimal.
  std::string_view checksum;
  // The file's text, with the fragments that it includes.
  std::string_view sql;
};

}  // namespace postern::migrations
