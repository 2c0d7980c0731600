#include "services/admin/recovery/locks.h"

#include "libs/common/platform/status.h"
#include "libs/common/store/deliveries/deliveries.h"
#include "libs/common/store/event_log/removal.h"
#include "postern/v1/delivery.pb.h"

namespace postern::admin {

absl::StatusOr<queue::Writer> LockDeliveries(
    db::Transaction& tx, const Call& call,
    std::span<const Position> positions) {
  ASSIGN_OR_RETURN(queue::Writer writer,
                   queue::Writer::Open(tx, call.defaults, positions));
  RETURN_IF_ERROR(deliveries::Lock(tx, positions));
  RETURN_IF_ERROR(event_log::Lock(tx, positions));
  return writer;
}

std::vector<EntryKey> EntryKeysOf(
    std::span<const deliveries::StoredDelivery> stored) {
  std::vector<EntryKey> keys;
  for (const deliveries::StoredDelivery& delivery : stored) {
    if (delivery.entry) keys.push_back(*delivery.entry);
  }
  return keys;
}

absl::Status DiscardDeliveries(
    queue::Writer& writer, std::span<const deliveries::StoredDelivery> stored) {
  RETURN_IF_ERROR(
      writer.ExhaustAll(EntryKeysOf(stored), v1::Delivery::DISCARDED));
  return writer.Flush();
}

}  // namespace postern::admin
