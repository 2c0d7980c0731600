#include "libs/common/store/deliveries/search.h"

#include <limits>

#include "libs/common/domain/tenant.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/deliveries/attempts.h"
#include "libs/common/store/deliveries/keys.h"
#include "libs/common/store/deliveries/sql.h"

namespace postern::deliveries {
namespace {

using v1::Delivery;

// A delivery's `created_at` is when its fan-out began, so it can be out of step
// with its sequence by as long as that transaction took. This is far longer.
constexpr absl::Duration kLongestFanOut = absl::Minutes(10);

absl::StatusOr<std::vector<Position>> QueryPositions(db::Transaction& tx,
                                                     const auto& statement) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(statement));
  return rows.Map([](const auto& row) {
    return Position{row.event_id, row.endpoint_id, row.sequence};
  });
}

StoredDelivery ToDelivery(const sql::DeliveryRead::Row& row) {
  StoredDelivery delivery{{row.event_id, row.endpoint_id, row.sequence}};
  delivery.tenant_key = row.tenant_key;
  delivery.kind = row.kind;
  delivery.internal = row.internal;
  delivery.endpoint_deleted = row.endpoint_deleted;
  delivery.tenant = row.tenant.value_or(TenantOf(row.tenant_key));
  delivery.type = row.type;
  Delivery::State_Parse(std::string(row.state), &delivery.state);
  delivery.exhausted_reason =
      static_cast<Delivery::ExhaustedReason>(row.exhausted_reason);
  delivery.attempts = row.attempts;
  delivery.created_at = row.created_at;
  delivery.settled_at = row.settled_at.value_or(absl::InfiniteFuture());
  delivery.next_attempt_at = row.next_attempt_at.value_or(absl::InfinitePast());
  delivery.bare_payload = row.bare_payload;
  delivery.event_id_as_id = row.event_id_as_id;
  if (!row.settled_at) delivery.entry = ToEntryKey(row);
  return delivery;
}

}  // namespace

absl::StatusOr<std::vector<StoredDelivery>> Read(
    db::Transaction& tx, std::span<const Position> positions) {
  if (positions.empty()) return std::vector<StoredDelivery>();
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::DeliveryRead{
                       .deliveries = KeysAt<sql::DeliveryRead>(positions)}));
  return rows.Map(ToDelivery);
}

absl::StatusOr<Delivery> Show(db::Transaction& tx, const StoredDelivery& stored,
                              int most_attempts) {
  Delivery delivery;
  delivery.set_id(DeliveryId{stored.event, stored.endpoint}.ToString());
  delivery.set_event_id(stored.event.ToString());
  delivery.set_endpoint_id(FormatEndpointId(stored.endpoint));
  delivery.set_sequence(stored.sequence);
  delivery.set_type(stored.type);
  delivery.set_tenant(stored.tenant);
  delivery.set_state(stored.state);
  delivery.set_exhausted_reason(stored.exhausted_reason);
  delivery.set_attempt_count(stored.attempts);
  delivery.set_allocated_created_at(NewTimestamp(stored.created_at));
  delivery.set_allocated_emitted_at(NewTimestamp(stored.event.time()));
  delivery.set_allocated_next_attempt_at(NewTimestamp(stored.next_attempt_at));
  delivery.set_allocated_settled_at(NewTimestamp(stored.settled_at));
  if (stored.attempts == 0) return delivery;

  ASSIGN_OR_RETURN(const std::vector<v1::Attempt> attempts,
                   ReadAttempts(tx, stored, stored.attempts, most_attempts));
  delivery.mutable_attempts()->Add(attempts.begin(), attempts.end());
  return delivery;
}

absl::StatusOr<std::vector<Position>> WalkEndpoint(db::Transaction& tx,
                                                   EndpointId endpoint,
                                                   const EventId& lowest,
                                                   Indexes indexes, Order order,
                                                   int64_t after, int limit) {
  int64_t above = 0;
  int64_t below = std::numeric_limits<int64_t>::max();
  if (after != 0) (order == Order::kOldestFirst ? above : below) = after;
  if (above == 0 && lowest != EventId()) {
    // No delivery is older than its event.
    ASSIGN_OR_RETURN(above, tx.QueryValue(sql::SequenceFindBefore{
                                .endpoint_id = endpoint,
                                .time = lowest.time() - kLongestFanOut}));
  }
  const auto walk = [&]<typename Sql>() {
    return QueryPositions(tx, Sql{.above = above,
                                  .all = indexes.all,
                                  .below = below,
                                  .endpoint_id = endpoint,
                                  .exhausted = indexes.exhausted,
                                  .limit = limit,
                                  .unsettled = indexes.unsettled});
  };
  return order == Order::kOldestFirst
             ? walk.operator()<sql::DeliveryWalkOldest>()
             : walk.operator()<sql::DeliveryWalkNewest>();
}

absl::StatusOr<std::vector<Position>> WalkByEvent(db::Transaction& tx,
                                                  const EventId& lowest,
                                                  const Position& below,
                                                  Indexes indexes, int limit) {
  return QueryPositions(
      tx, sql::DeliveryWalkByEvent{.all = indexes.all,
                                   .below_endpoint = below.endpoint,
                                   .below_event = below.event,
                                   .exhausted = indexes.exhausted,
                                   .limit = limit,
                                   .lowest = lowest,
                                   .unsettled = indexes.unsettled});
}

absl::StatusOr<std::vector<Position>> WalkTenant(
    db::Transaction& tx, std::string_view environment, std::string_view tenant,
    const EventId& lowest, const Position& below, int limit) {
  return QueryPositions(
      tx, sql::DeliveryWalkOfTenant{.below_endpoint = below.endpoint,
                                    .below_event = below.event,
                                    .environment = environment,
                                    .limit = limit,
                                    .lowest = lowest,
                                    .tenant = tenant});
}

absl::StatusOr<std::vector<Position>> Locate(db::Transaction& tx,
                                             std::span<const Position> events,
                                             EndpointId endpoint) {
  return QueryPositions(
      tx, sql::DeliveryFind{.endpoint_id = endpoint,
                            .event_ids = {events, &Position::event}});
}

absl::StatusOr<std::vector<Position>> FindOfEvents(
    db::Transaction& tx, std::span<const Position> events, int limit) {
  return QueryPositions(
      tx, sql::DeliveryFindOfEvents{.event_ids = {events, &Position::event},
                                    .limit = limit});
}

absl::StatusOr<std::vector<Position>> FindOfTenant(db::Transaction& tx,
                                                   std::string_view tenant_key,
                                                   int limit) {
  return QueryPositions(
      tx, sql::DeliveryFindOfTenant{.limit = limit, .tenant_key = tenant_key});
}

absl::StatusOr<Tally> Count(db::Transaction& tx, EndpointId endpoint,
                            absl::Time since, absl::Time until, int64_t most) {
  const auto last_before = [&](absl::Time time) {
    return tx.QueryValue(
        sql::SequenceFindBefore{.endpoint_id = endpoint, .time = time});
  };
  ASSIGN_OR_RETURN(const int64_t above, last_before(since));
  ASSIGN_OR_RETURN(const int64_t last, last_before(until));
  if (last - above > most)
    return absl::FailedPreconditionError(fmt::format(
        "since: the period has over {} deliveries; ask for a shorter one",
        most));
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::DeliveryCount{.above = above,
                                               .discarded = Delivery::DISCARDED,
                                               .endpoint_id = endpoint,
                                               .last = last}));
  const auto& row = rows[0];
  return Tally{.delivered = row.total - row.exhausted - row.owed,
               .untried = row.untried,
               .tried = row.owed - row.untried,
               .failed = row.exhausted - row.discarded,
               .discarded = row.discarded};
}

}  // namespace postern::deliveries
