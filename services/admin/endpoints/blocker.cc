#include "services/admin/endpoints/blocker.h"

#include "libs/common/domain/policy/blocker.h"
#include "libs/common/platform/proto_time.h"

namespace postern::admin {
namespace {

v1::Blocker::Cause ShowCause(policy::Blocker::Cause cause) {
  switch (cause) {
    case policy::Blocker::kDeleted:
      return v1::Blocker::DELETED;
    case policy::Blocker::kPaused:
      return v1::Blocker::PAUSED;
    case policy::Blocker::kHeld:
      return v1::Blocker::HELD;
    case policy::Blocker::kGone:
      return v1::Blocker::GONE;
    case policy::Blocker::kBreaker:
      return v1::Blocker::BREAKER_OPEN;
    case policy::Blocker::kRest:
      return v1::Blocker::RESTING;
    case policy::Blocker::kRateLimit:
      return v1::Blocker::RATE_LIMITED;
  }
  return v1::Blocker::CAUSE_UNSPECIFIED;
}

}  // namespace

std::optional<v1::Blocker> BlockerOf(const endpoints::Record& record,
                                     absl::Time now) {
  const std::optional<policy::Blocker> blocker =
      policy::FindBlocker(record.state, record.hold.has_value(), now);
  if (!blocker) return std::nullopt;
  v1::Blocker shown;
  shown.set_cause(ShowCause(blocker->cause));
  shown.set_allocated_until(NewTimestamp(blocker->until));
  return shown;
}

}  // namespace postern::admin
