#pragma once

#include <absl/status/status.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

#include "services/sender/job.h"

namespace postern::sender {

// Refuses a file that libcurl would find bad only at the first request.
absl::Status CheckCaBundle(const std::string& path);

// Notices when the file of trusted authorities is rewritten or replaced. For
// one thread.
class CaBundleWatch {
 public:
  // An empty path means the system's bundle.
  explicit CaBundleWatch(std::string path);

  // Returns true once for each change, when the file has then stayed the same
  // for a second. It looks at the file at most once a second.
  bool Changed(Clock::time_point now);

  // A copy of the file that was read longer ago than this may be out of date.
  std::chrono::seconds MaxCacheAge(Clock::time_point now) const;

 private:
  // The inode, the size, and the seconds and nanoseconds of the last change.
  using Version = std::tuple<uint64_t, int64_t, int64_t, int64_t>;

  Version CurrentVersion() const;

  const std::string path_;
  Version in_use_;
  Version seen_;
  Clock::time_point seen_at_;
  std::optional<Clock::time_point> changed_at_;
};

}  // namespace postern::sender
