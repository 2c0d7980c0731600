#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <mutex>
#include <string>
#include <unordered_map>

#include "postern/v1/key.pb.h"

namespace postern::access {

// Holds keys to their `rate_limit`. A key that has been quiet can make a
// second's worth of calls at once. Thread-safe.
class RateLimits {
 public:
  // Counts a call, or else refuses it with RESOURCE_EXHAUSTED. `now` must not
  // go back.
  absl::Status Count(const v1::Key& key, absl::Time now);

 private:
  std::mutex mutex_;
  // By a key's id, when the calls that it has made would have ended at its
  // rate.
  std::unordered_map<std::string, absl::Time> clocks_;
  absl::Time tidied_at_;
};

}  // namespace postern::access
