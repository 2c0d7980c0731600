#include "libs/common/store/outbox/ordering.h"

#include "libs/common/store/outbox/sql.h"

namespace postern::outbox {

template <typename Batch>
Batch OrderingGroups::Keys() const {
  Batch keys;
  for (const events::Summary* event : ordered_)
    keys.Add(
        {.tenant_key = event->tenant_key, .ordering_key = event->ordering_key});
  return keys;
}

void OrderingGroups::Lock(db::Transaction& tx) const {
  if (ordered_.empty()) return;
  tx.Defer(sql::GroupLock{.events = Keys<sql::GroupLock::Events>()});
}

absl::StatusOr<std::vector<EventId>> OrderingGroups::ParkEarly(
    db::Transaction& tx, int64_t claim_token) const {
  if (ordered_.empty()) return std::vector<EventId>();
  sql::GroupPark::Events batch;
  for (const events::Summary* event : ordered_)
    batch.Add({.event_id = event->id,
               .tenant_key = event->tenant_key,
               .ordering_key = event->ordering_key});
  return tx.QueryColumn(sql::GroupPark{.events = batch, .token = claim_token});
}

void OrderingGroups::Advance(db::Transaction& tx) const {
  if (ordered_.empty()) return;
  tx.Defer(sql::GroupAdvance{.departed = Keys<sql::GroupAdvance::Departed>()});
}

}  // namespace postern::outbox
