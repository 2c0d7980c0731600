#include "libs/common/store/outbox/outbox.h"

#include <set>

#include "libs/common/platform/db/params.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/uuid.h"
#include "libs/common/store/age.h"
#include "libs/common/store/outbox/ordering.h"
#include "libs/common/store/outbox/sql.h"
#include "postern/v1/history.pb.h"

namespace postern::outbox {

absl::StatusOr<std::vector<events::Matched>> ReadClaim(
    db::Transaction& tx, int64_t claim_token, std::span<const EventId> ids) {
  ASSIGN_OR_RETURN(
      const auto rows,
      tx.Query(sql::OutboxReadClaim{.event_ids = ids, .token = claim_token}));
  std::vector<events::Matched> claimed = rows.Map([](const auto& row) {
    return events::Matched{
        {.id = row.id,
         .tenant_key = std::string(row.tenant_key),
         .ordering_key = std::string(row.ordering_key),
         .type = std::string(row.type),
         .expires_at = row.expires_at.value_or(absl::InfiniteFuture()),
         .payload_bytes = row.payload_bytes,
         .redacted = row.redacted,
         .position = row.position,
         .channels = row.channels,
         .has_rules = row.has_rules}};
  });

  const OrderingGroups groups(claimed);
  groups.Lock(tx);
  ASSIGN_OR_RETURN(const std::vector<EventId> early,
                   groups.ParkEarly(tx, claim_token));
  const std::set<EventId> parked(early.begin(), early.end());
  std::erase_if(claimed, [&](const events::Matched& event) {
    return parked.contains(event.id);
  });
  return claimed;
}

std::function<absl::Status()> Retire(db::Transaction& tx, int64_t claim_token,
                                     std::span<const events::Matched> relayed) {
  auto retired = tx.Ask(sql::OutboxRetire{
      .event_ids = {relayed, &events::Matched::id}, .token = claim_token});
  OrderingGroups(relayed).Advance(tx);
  return [retired = std::move(retired), count = std::ssize(relayed)] {
    ASSIGN_OR_RETURN(const auto rows, retired());
    return rows[0].count == count
               ? absl::OkStatus()
               : absl::AbortedError("the claim has passed to another relay");
  };
}

absl::StatusOr<std::vector<EventId>> Withdraw(
    db::Transaction& tx, std::string_view environment,
    std::span<const event_log::StoredEvent> stored) {
  std::vector<events::Summary> unrelayed;
  for (const event_log::StoredEvent& event : stored) {
    if (event.state != v1::Event::RELAYED) unrelayed.push_back(event);
  }
  const db::Array<Uuid> ids(unrelayed, &events::Summary::id);
  const OrderingGroups groups(unrelayed);
  groups.Lock(tx);
  ASSIGN_OR_RETURN(std::vector<EventId> withdrawn,
                   tx.QueryColumn(sql::OutboxWithdraw{.event_ids = ids}));
  groups.Advance(tx);

  // This is a statement of its own, so that it sees the events that became dead
  // letters while the first one waited.
  ASSIGN_OR_RETURN(const std::vector<EventId> dead,
                   tx.QueryColumn(sql::DeadLetterWithdraw{
                       .environment = environment, .event_ids = ids}));
  withdrawn.insert(withdrawn.end(), dead.begin(), dead.end());
  return withdrawn;
}

absl::StatusOr<Obstacle> FindObstacle(db::Transaction& tx,
                                      std::string_view environment,
                                      const EventId& id) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::OutboxFindObstacle{.environment = environment,
                                                    .event_id = id}));
  if (rows.empty()) return Obstacle();
  const std::optional<EventId>& first = rows[0].first_in_group;
  return Obstacle{std::string(rows[0].last_error),
                  first == id ? std::nullopt : first};
}

absl::StatusOr<v1::Backlog> Measure(db::Transaction& tx, std::string_view scope,
                                    absl::Duration reclaim_after) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::OutboxMeasure{.reclaim_after = reclaim_after,
                                               .scope = scope}));
  const auto& counted = rows[0];
  v1::Backlog backlog;
  backlog.set_total(counted.total);
  backlog.set_in_flight(counted.in_flight);
  backlog.set_waiting(counted.total - counted.in_flight);
  SetOldest(counted.oldest, tx.now(), backlog);
  return backlog;
}

}  // namespace postern::outbox
