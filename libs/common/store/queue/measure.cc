#include "libs/common/store/queue/measure.h"

#include "libs/common/platform/status.h"
#include "libs/common/store/age.h"
#include "libs/common/store/queue/sql.h"

namespace postern::queue {
namespace {

constexpr EndpointId kEveryEndpoint = 0;

absl::StatusOr<v1::DeliveryBacklog> AddUp(db::Transaction& tx,
                                          std::string_view scope,
                                          EndpointId endpoint) {
  ASSIGN_OR_RETURN(
      const auto rows,
      tx.Query(sql::StateMeasure{.endpoint_id = endpoint, .scope = scope}));
  const auto& sums = rows[0];
  v1::DeliveryBacklog backlog;
  backlog.set_total(sums.total);
  backlog.set_ready(sums.ready);
  backlog.set_in_flight(sums.in_flight);
  backlog.set_backing_off(sums.backing_off);
  backlog.set_held(sums.total - sums.ready - sums.in_flight - sums.backing_off);
  SetOldest(sums.oldest, tx.now(), backlog);
  return backlog;
}

}  // namespace

absl::StatusOr<v1::DeliveryBacklog> Measure(db::Transaction& tx,
                                            std::string_view scope) {
  return AddUp(tx, scope, kEveryEndpoint);
}

absl::StatusOr<v1::DeliveryBacklog> MeasureEndpoint(db::Transaction& tx,
                                                    std::string_view scope,
                                                    EndpointId endpoint) {
  ASSIGN_OR_RETURN(
      const auto found,
      tx.Query(sql::StateFindOldest{.endpoint_id = endpoint, .scope = scope}));
  if (found.empty()) return Annotate("endpoint_id", NoSuchEndpoint(endpoint));
  ASSIGN_OR_RETURN(v1::DeliveryBacklog backlog, AddUp(tx, scope, endpoint));
  SetOldest(found[0].oldest, tx.now(), backlog);
  return backlog;
}

absl::StatusOr<Survey> TakeSurvey(db::Transaction& tx) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::QueueSurvey{}));
  const auto& row = rows[0];
  return Survey{row.open_breakers, row.next_due, row.any_critical, row.critical,
                row.critical_since};
}

absl::StatusOr<bool> IsShorterThan(db::Transaction& tx, int limit) {
  ASSIGN_OR_RETURN(const int64_t count,
                   tx.QueryValue(sql::QueueCount{.limit = limit}));
  return count < limit;
}

absl::StatusOr<std::optional<DeliveryId>> FindAhead(db::Transaction& tx,
                                                    const Position& blocked) {
  ASSIGN_OR_RETURN(const auto front,
                   tx.Query(sql::QueueFindFront{.endpoint_id = blocked.endpoint,
                                                .sequence = blocked.sequence}));
  if (front.empty()) return std::nullopt;
  return DeliveryId{front[0].event_id, blocked.endpoint};
}

}  // namespace postern::queue
