#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <string>

namespace postern::cli {

// The text of a file for "@FILE", of standard input for "-", and otherwise the
// argument itself.
absl::StatusOr<std::string> ReadInput(const std::string& argument,
                                      size_t max_bytes);

}  // namespace postern::cli
