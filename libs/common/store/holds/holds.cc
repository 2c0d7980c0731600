#include "libs/common/store/holds/holds.h"

#include "libs/common/platform/status.h"
#include "libs/common/store/holds/sql.h"
#include "libs/common/store/queue/states.h"

namespace postern::holds {
namespace {

Hold ToHold(const auto& row) {
  return {std::string(row.scope), row.held_at, std::string(row.reason)};
}

}  // namespace

absl::StatusOr<Created> Create(db::Transaction& tx, std::string_view scope,
                               std::string_view reason) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::HoldCreate{.reason = reason, .scope = scope}));
  return Created{ToHold(rows[0]), rows[0].changed};
}

absl::StatusOr<bool> Release(db::Transaction& tx, std::string_view scope) {
  ASSIGN_OR_RETURN(const auto released,
                   tx.Query(sql::HoldDelete{.scope = scope}));
  if (released.empty()) return false;
  // As on resuming an endpoint, time under a hold does not count as time spent
  // failing.
  RETURN_IF_ERROR(queue::RestartFailingTime(tx, scope));
  return true;
}

absl::StatusOr<std::vector<Hold>> List(db::Transaction& tx,
                                       std::string_view environment,
                                       std::string_view first, int limit) {
  ASSIGN_OR_RETURN(
      const auto rows,
      tx.Query(sql::HoldList{
          .environment = environment, .first = first, .limit = limit}));
  return rows.Map([](const auto& row) { return ToHold(row); });
}

absl::StatusOr<int64_t> Count(db::Transaction& tx) {
  return tx.QueryValue(sql::HoldCount{});
}

}  // namespace postern::holds
