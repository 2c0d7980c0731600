#include "libs/common/domain/access/rate_limits.h"

#include <fmt/format.h>

#include <algorithm>

namespace postern::access {

absl::Status RateLimits::Count(const v1::Key& key, absl::Time now) {
  if (key.rate_limit() == 0) return absl::OkStatus();
  const std::lock_guard lock(mutex_);
  if (now - tidied_at_ > absl::Minutes(1)) {
    tidied_at_ = now;
    std::erase_if(clocks_, [&](const auto& item) { return item.second < now; });
  }
  absl::Time& clock = clocks_[key.id()];
  const absl::Time next =
      std::max(clock, now) + absl::Seconds(1) / key.rate_limit();
  if (next > now + absl::Seconds(1))
    return absl::ResourceExhaustedError(fmt::format(
        "authorization: this key may make {} calls a second; try again",
        key.rate_limit()));
  clock = next;
  return absl::OkStatus();
}

}  // namespace postern::access
