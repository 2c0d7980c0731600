#include "libs/common/store/endpoints/search.h"

#include "libs/common/domain/kinds/connection.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/endpoints/sql.h"

namespace postern::endpoints {

absl::StatusOr<std::vector<Summary>> Summarize(
    db::Transaction& tx, std::span<const EndpointId> ids) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::EndpointSummarize{.ids = ids}));
  return rows.Map([](const auto& row) {
    return Summary{.id = row.id,
                   .tenant_key = std::string(row.tenant_key),
                   .kind = row.kind,
                   .internal = row.internal,
                   .ordered = row.ordered,
                   .customer_types_only = row.customer_types_only,
                   .deleted = row.deleted,
                   .held = row.held};
  });
}

absl::StatusOr<std::vector<Scanned>> Scan(db::Transaction& tx,
                                          const Query& query,
                                          const Bookmark& after, int limit) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::EndpointList{
                       .after_id = after.id,
                       .after_time = after.time,
                       .certificate_warning = kinds::kCertificateWarning,
                       .environment = query.environment,
                       .external_id = query.external_id,
                       .labels = query.labels,
                       .limit = limit,
                       .tenant_key = query.tenant_key,
                       .unhealthy = query.unhealthy}));
  return rows.Map([](const auto& row) {
    return Scanned{{.id = row.id,
                    .tenant_key = std::string(row.tenant_key),
                    .kind = row.kind,
                    .internal = row.internal},
                   {row.created_at, row.id},
                   row.matches};
  });
}

absl::StatusOr<std::vector<Bookmark>> Walk(
    db::Transaction& tx, std::string_view environment,
    std::span<const std::string> tenant_keys, const Bookmark& from, int limit) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::EndpointWalk{.environment = environment,
                                              .from_id = from.id,
                                              .from_time = from.time,
                                              .limit = limit,
                                              .tenant_keys = tenant_keys}));
  return rows.Map(
      [](const auto& row) { return Bookmark{row.created_at, row.id}; });
}

absl::StatusOr<std::vector<EndpointId>> WalkTenant(
    db::Transaction& tx, std::string_view tenant_key, Order order,
    const std::optional<Bookmark>& after, int limit) {
  const bool newest_first = order == Order::kNewestFirst;
  const Bookmark from = after.value_or(
      Bookmark{newest_first ? absl::InfiniteFuture() : absl::InfinitePast()});
  return tx.QueryColumn(sql::EndpointWalkOfTenant{.after_id = from.id,
                                                  .after_time = from.time,
                                                  .limit = limit,
                                                  .newest_first = newest_first,
                                                  .tenant_key = tenant_key});
}

absl::StatusOr<std::vector<EndpointId>> ListAudience(
    db::Transaction& tx, const EventId& event,
    std::span<const std::string> tenant_keys, EndpointId after, int limit) {
  return tx.QueryColumn(sql::EndpointListAudience{.after = after,
                                                  .event_id = event,
                                                  .limit = limit,
                                                  .tenant_keys = tenant_keys});
}

}  // namespace postern::endpoints
