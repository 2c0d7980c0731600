#pragma once

#include <absl/status/status.h>

#include <string_view>
#include <utility>

#include "libs/common/platform/status.h"

// Some of Svix's errors have a code of their own. It travels before the
// message, which is all that gRPC keeps.

namespace postern::svix {

inline absl::Status WithCode(std::string_view code, const absl::Status& error) {
  return {error.code(), fmt::format("[{}] {}", code, postern::Message(error))};
}

// Returns the code, which may be empty, and the rest of the message.
inline std::pair<std::string_view, std::string_view> SplitCode(
    const absl::Status& error) {
  const std::string_view message = postern::Message(error);
  const size_t end = message.find("] ");
  if (absl::IsInvalidArgument(error) || !message.starts_with('[') ||
      end == std::string_view::npos)
    return {"", message};
  return {message.substr(1, end - 1), message.substr(end + 2)};
}

}  // namespace postern::svix
