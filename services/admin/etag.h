#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>
#include <fmt/core.h>

#include <string>

// An etag lets two people edit one thing without undoing each other's work.

namespace postern::admin {

inline std::string EtagOf(absl::Time updated_at) {
  return fmt::format("{:x}", absl::ToUnixMicros(updated_at));
}

// An empty `given` matches anything.
inline absl::Status CheckEtag(const std::string& given,
                              const std::string& present) {
  if (given.empty() || given == present) return absl::OkStatus();
  return absl::AbortedError(
      "etag: it has changed since it was read; read it again");
}

}  // namespace postern::admin
