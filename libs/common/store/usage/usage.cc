#include "libs/common/store/usage/usage.h"

#include <algorithm>

#include "libs/common/domain/tenant.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/usage/sql.h"

namespace postern::usage {
namespace {

void Count(db::Transaction& tx, std::span<const events::Matched> events,
           int each) {
  sql::UsageCount::Counts counts;
  for (const events::Matched& event : events)
    counts.Add({.tenant_key = event.tenant_key,
                .type = event.type,
                .events = each,
                .deliveries = std::ssize(event.matches)});
  tx.Defer(sql::UsageCount{.counts = counts});
}

}  // namespace

void CountRelayed(db::Transaction& tx,
                  std::span<const events::Matched> events) {
  Count(tx, events, 1);
}

void CountBackfilled(db::Transaction& tx,
                     std::span<const events::Matched> events) {
  Count(tx, events, 0);
}

absl::StatusOr<std::vector<v1::Usage>> List(db::Transaction& tx,
                                            const Query& query) {
  // The keys of one tenant, or of one environment, are a range, because no text
  // holds a NUL and '0' follows '/'.
  const std::string from = TenantKey(query.environment, query.tenant);
  const std::string to =
      query.tenant.empty() ? std::string(query.environment) + '0' : from + '\1';
  ASSIGN_OR_RETURN(
      const auto rows,
      tx.Query(sql::UsageList{
          .after_day = query.after_day,
          .after_key = TenantKey(query.environment, query.after_tenant),
          .after_type = query.after_type,
          .first_day = std::max(query.first_day, query.after_day),
          .from_key = from,
          .last_day = query.last_day,
          .limit = query.limit,
          .pattern = query.type_pattern,
          .to_key = to}));
  return rows.Map([](const auto& row) {
    v1::Usage usage;
    usage.set_day(std::string(row.day));
    usage.set_tenant(std::string(TenantOf(row.tenant_key)));
    usage.set_type(std::string(row.type));
    usage.set_events(row.events);
    usage.set_deliveries(row.deliveries);
    return usage;
  });
}

absl::StatusOr<std::map<std::string, int64_t>> CountByType(
    db::Transaction& tx, std::string_view environment, std::string_view after,
    std::string_view name, int limit) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::UsageCountTypes{.after = after,
                                                 .environment = environment,
                                                 .limit = limit,
                                                 .name = name}));
  std::map<std::string, int64_t> counts;
  for (const auto& row : rows) counts.emplace(row.type, row.events);
  return counts;
}

absl::StatusOr<bool> TotalNextDay(db::Transaction& tx) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::UsageTotalDay{}));
  return rows[0].count > 0;
}

absl::StatusOr<Pruned> Prune(db::Transaction& tx, const Chunk& chunk) {
  return PruneByNumber<sql::UsagePrune>(tx, chunk);
}

}  // namespace postern::usage
