#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <optional>

#include "libs/common/platform/proto_time.h"

namespace postern {

// The whole seconds since `time`. Zero if there is none, or it is still to
// come.
inline int64_t AgeInSeconds(std::optional<absl::Time> time, absl::Time now) {
  return time && *time < now ? absl::ToInt64Seconds(now - *time) : 0;
}

// Tells a backlog's message when its oldest item began to wait.
void SetOldest(std::optional<absl::Time> oldest, absl::Time now,
               auto& backlog) {
  backlog.set_allocated_oldest_undelivered_at(
      NewTimestamp(oldest.value_or(absl::InfiniteFuture())));
  backlog.set_oldest_age_seconds(AgeInSeconds(oldest, now));
}

}  // namespace postern
