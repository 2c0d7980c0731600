#include "cli/input.h"

#include <cstdio>

#include "libs/common/platform/file.h"

namespace postern::cli {

absl::StatusOr<std::string> ReadInput(const std::string& argument,
                                      size_t max_bytes) {
  if (argument == "-") return ReadText(stdin, "standard input", max_bytes);
  if (argument.starts_with('@')) {
    return ReadTextFile(argument.substr(1), max_bytes);
  }
  return argument;
}

}  // namespace postern::cli
