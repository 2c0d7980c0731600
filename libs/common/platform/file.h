#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdio>
#include <string>

namespace postern {

// Refuses UTF-16, naming the file `name`.
absl::Status DropByteOrderMark(const std::string& name, std::string& text);

// Reads UTF-8 text, less its byte-order mark. Stops as soon as it proves longer
// than `max_bytes`.
absl::StatusOr<std::string> ReadText(std::FILE* file, const std::string& name,
                                     size_t max_bytes);

// ReadText, from a path. NOT_FOUND if it does not exist.
absl::StatusOr<std::string> ReadTextFile(const std::string& path,
                                         size_t max_bytes);

}  // namespace postern
