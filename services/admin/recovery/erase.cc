#include <array>
#include <limits>
#include <vector>

#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/deliveries/search.h"
#include "libs/common/store/deliveries/transformed.h"
#include "libs/common/store/event_log/removal.h"
#include "libs/common/store/outbox/outbox.h"
#include "services/admin/history/filter.h"
#include "services/admin/history/scan.h"
#include "services/admin/recovery/job.h"
#include "services/admin/recovery/locks.h"
#include "services/admin/recovery/recovery_api.h"

namespace postern::admin {
namespace {

// One that is in flight goes too, since a retry would have no body to send. One
// transaction wrote them all, so one can end them. What transformations made
// of the event goes with it.
absl::Status DiscardOwed(db::Transaction& tx, const Call& call,
                         const Position& event) {
  ASSIGN_OR_RETURN(std::vector<Position> positions,
                   deliveries::FindOfEvents(tx, {&event, 1},
                                            std::numeric_limits<int>::max()));
  const std::vector<Position> all = positions;
  ASSIGN_OR_RETURN(auto owed, deliveries::Read(tx, positions));
  std::erase_if(owed, [](const deliveries::StoredDelivery& delivery) {
    return !delivery.entry;
  });
  positions = PositionsOf(owed);
  ASSIGN_OR_RETURN(queue::Writer writer, LockDeliveries(tx, call, positions));
  ASSIGN_OR_RETURN(owed, deliveries::Read(tx, positions));
  RETURN_IF_ERROR(DiscardDeliveries(writer, owed));
  return deliveries::ForgetTransformed(tx, all);
}

}  // namespace

absl::Status EraseContent(const Call& call, const EventId& id) {
  return TransactPatiently(call.db, [&](db::Transaction& tx) {
    ASSIGN_OR_RETURN(const Filter filter, Filter::For(tx, call));
    ASSIGN_OR_RETURN(const event_log::StoredEvent event,
                     FindEvent(tx, filter, id.ToString()));
    ASSIGN_OR_RETURN(const std::vector<EventId> withdrawn,
                     outbox::Withdraw(tx, filter.environment, {&event, 1}));
    RETURN_IF_ERROR(DiscardOwed(tx, call, event.where()));
    RETURN_IF_ERROR(event_log::Lock(tx, std::array{event.where()}));
    RETURN_IF_ERROR(event_log::MarkDiscarded(tx, withdrawn));
    RETURN_IF_ERROR(event_log::ErasePayload(tx, id));
    return call.Audit(
        tx, {"message.delete_content",
             audit::ScopeOf(TenantOf(event.tenant_key)), id.ToString()});
  });
}

}  // namespace postern::admin
