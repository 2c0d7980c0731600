#include "libs/common/store/audit_log/search.h"

#include <algorithm>
#include <array>

#include "libs/common/platform/status.h"
#include "libs/common/store/audit_log/record.h"
#include "libs/common/store/audit_log/sql.h"

namespace postern::audit_log {
namespace {

constexpr int kMostScanned = 5'000;

// The smallest index that holds every match.
std::string_view IndexFor(const Query& query) {
  if (query.keep_to_scope) return "scope";
  if (!query.target.empty()) return "target";
  if (!query.actor.empty()) return "actor";
  return query.scope.empty() ? "time" : "scope";
}

// Whether the index applies every filter, so that each entry in it matches.
bool IndexSuffices(const Query& query) {
  const std::array indexed{query.scope, query.actor, query.target};
  return query.action.empty() && std::ranges::count(indexed, "") >= 2;
}

}  // namespace

SortKey SortKeyOf(const v1::AuditRecord& record) {
  return {absl::FromUnixMicros(record.recorded_at()), record.sequence(),
          record.scope()};
}

absl::StatusOr<Found> Search(db::Transaction& tx, const Query& query,
                             const SortKey& below, int limit) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::EntryList{
                       .action = query.action,
                       .actor = query.actor,
                       .below_scope = below.scope,
                       .below_sequence = below.sequence,
                       .below_time = below.recorded_at,
                       .environment = query.environment,
                       .index = IndexFor(query),
                       .limit = limit,
                       .scan = IndexSuffices(query) ? limit : kMostScanned,
                       .scope = query.scope,
                       .since = query.since,
                       .target = query.target}));
  Found found;
  for (const auto& row : rows) {
    if (row.wanted) found.records.push_back(ToRecord(row));
    if (row.ends_scan)
      found.stopped_at = {row.recorded_at, row.sequence,
                          std::string(row.scope)};
  }
  return found;
}

}  // namespace postern::audit_log
