#include "libs/common/domain/policy/rate.h"

#include <algorithm>
#include <limits>

namespace postern::policy {
namespace {

// A limit may catch up on this much lost time, so that the gaps between leases
// do not lower the rate.
constexpr absl::Duration kCatchUp = absl::Milliseconds(50);

}  // namespace

int64_t Rate::Room(absl::Time now) const {
  if (limit == 0) return std::numeric_limits<int>::max();
  if (now < clock) return 0;
  const double seconds = absl::ToDoubleSeconds(std::min(now - clock, kCatchUp));
  return 1 + static_cast<int64_t>(seconds * limit);
}

absl::Time Rate::After(absl::Time now) const {
  if (limit == 0) return now;
  return std::max(clock, now - kCatchUp) + absl::Seconds(1 / limit);
}

}  // namespace postern::policy
