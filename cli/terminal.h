#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <string>
#include <string_view>

namespace postern::cli {

// Keeps printable text in any script. Whatever could move the cursor, start a
// line or reorder one is escaped, as is invalid UTF-8.
std::string Escape(std::string_view text);

// The terminal columns that escaped text takes.
size_t Width(std::string_view escaped);

// Writes a result, as it is, to standard output. Thread-safe.
absl::Status Write(std::string_view text);

// Escapes a line that is not part of the result and writes it to standard
// error. Thread-safe.
void Say(std::string_view line);

}  // namespace postern::cli
