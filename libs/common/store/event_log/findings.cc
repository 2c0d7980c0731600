#include "libs/common/store/event_log/findings.h"

#include <algorithm>
#include <functional>

#include "libs/common/domain/events/terms.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/event_log/sql.h"

namespace postern::event_log {
namespace {

// A search through this many takes about a second.
constexpr int kMostTenantsSearched = 50'000;

EventId BeyondOf(const Range& range, const std::optional<Position>& after) {
  return after ? std::min(after->event, range.beyond) : range.beyond;
}

absl::StatusOr<std::vector<EventId>> FindAllByKey(db::Transaction& tx,
                                                  const Range& range,
                                                  std::string_view key) {
  std::vector<EventId> ids;
  if (!range.tenant.empty()) {
    ASSIGN_OR_RETURN(const std::optional<EventId> id,
                     FindByKey(tx, range, key));
    if (id) ids.push_back(*id);
    return ids;
  }
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::EventWalkByKey{
                                        .environment = range.environment,
                                        .idempotency_key = key,
                                        .most_tenants = kMostTenantsSearched}));
  for (const auto& row : rows) {
    if (!row.id)
      return Invalid(
          "tenant: is required with idempotency_key, since over {} have keys",
          kMostTenantsSearched);
    ids.emplace_back(*row.id);
  }
  return ids;
}

}  // namespace

absl::Status RecordFindings(db::Transaction& tx,
                            std::span<const Finding> findings) {
  sql::EventMarkViolations::Events violations;
  sql::TermInsert::Terms terms;
  bool any_violation = false;
  bool any_term = false;
  for (const Finding& finding : findings) {
    for (const int64_t term : finding.terms)
      terms.Add({.term = term, .event_id = finding.id});
    any_term = any_term || !finding.terms.empty();
    if (finding.violation.empty()) continue;
    violations.Add({.id = finding.id, .violation = finding.violation});
    any_violation = true;
  }
  if (any_term) RETURN_IF_ERROR(tx.Execute(sql::TermInsert{.terms = terms}));
  return any_violation
             ? tx.Execute(sql::EventMarkViolations{.events = violations})
             : absl::OkStatus();
}

absl::Status ClearViolation(db::Transaction& tx, const EventId& id) {
  sql::EventMarkViolations::Events cleared;
  cleared.Add({.id = id, .violation = ""});
  return tx.Execute(sql::EventMarkViolations{.events = cleared});
}

absl::StatusOr<std::vector<Position>> WalkByValue(
    db::Transaction& tx, const Range& range, std::string_view value,
    const std::optional<Position>& after, int limit) {
  const std::string scope = range.tenant.empty()
                                ? range.environment
                                : TenantKey(range.environment, range.tenant);
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::TermWalk{
                                        .beyond = BeyondOf(range, after),
                                        .limit = limit,
                                        .lowest = range.lowest,
                                        .term = events::TermOf(scope, value)}));
  return rows.Map([](const auto& row) { return Position{row.id}; });
}

absl::StatusOr<std::vector<Position>> WalkByKey(
    db::Transaction& tx, const Range& range, std::string_view idempotency_key,
    const std::optional<Position>& after, int limit) {
  ASSIGN_OR_RETURN(std::vector<EventId> ids,
                   FindAllByKey(tx, range, idempotency_key));
  std::ranges::sort(ids, std::greater());
  std::vector<Position> positions;
  for (const EventId& id : ids) {
    if (range.lowest <= id && id < BeyondOf(range, after) &&
        std::ssize(positions) < limit)
      positions.push_back({id});
  }
  return positions;
}

}  // namespace postern::event_log
