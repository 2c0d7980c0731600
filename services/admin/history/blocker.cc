#include "services/admin/history/blocker.h"

#include "libs/common/domain/policy/blocker.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "libs/common/store/entry_key.h"
#include "services/admin/history/scan.h"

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

absl::StatusOr<std::optional<v1::Blocker>> ReadBlocker(db::Transaction& tx,
                                                       const Call& call,
                                                       EndpointId endpoint) {
  ASSIGN_OR_RETURN(const std::optional<endpoints::Record> record,
                   endpoints::Read(tx, call.defaults, endpoint));
  if (!record) return std::nullopt;
  const std::optional<policy::Blocker> blocker =
      policy::FindBlocker(record->state, record->hold.has_value(), tx.now());
  if (!blocker) return std::nullopt;
  v1::Blocker shown;
  shown.set_cause(ShowCause(blocker->cause));
  shown.set_allocated_until(NewTimestamp(blocker->until));
  return shown;
}

absl::StatusOr<v1::Delivery> ShowWithBlocker(
    db::Transaction& tx, const Call& call,
    const deliveries::StoredDelivery& stored) {
  ASSIGN_OR_RETURN(v1::Delivery delivery, ShowDelivery(tx, call, stored));
  if (!stored.entry || stored.In(Stage::kLeased)) return delivery;
  ASSIGN_OR_RETURN(const auto blocker, ReadBlocker(tx, call, stored.endpoint));
  if (blocker) *delivery.mutable_blocker() = *blocker;
  return delivery;
}

}  // namespace postern::admin
