#include "services/admin/history/blocker.h"

#include "libs/common/platform/status.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "libs/common/store/entry_key.h"
#include "services/admin/endpoints/blocker.h"
#include "services/admin/history/scan.h"

namespace postern::admin {

absl::StatusOr<std::optional<v1::Blocker>> ReadBlocker(db::Transaction& tx,
                                                       const Call& call,
                                                       EndpointId endpoint) {
  ASSIGN_OR_RETURN(const std::optional<endpoints::Record> record,
                   endpoints::Read(tx, call.defaults, endpoint));
  return record ? BlockerOf(*record, tx.now()) : std::nullopt;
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
