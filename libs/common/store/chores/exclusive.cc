#include "libs/common/store/chores/exclusive.h"

#include "libs/common/platform/status.h"
#include "libs/common/store/chores/sql.h"

namespace postern::chores {

absl::StatusOr<Pass> RunExclusively(
    db::Database& db, std::string_view chore, db::IfLocked if_locked,
    const std::function<absl::StatusOr<Pass>(db::Transaction&)>& body,
    const db::TransactionOptions& options) {
  return db.Transact(
      [&](db::Transaction& tx) -> absl::StatusOr<Pass> {
        ASSIGN_OR_RETURN(
            const bool locked,
            tx.QueryValue(sql::ChoreLock{
                .name = chore, .wait = if_locked == db::IfLocked::kWait}));
        return locked ? body(tx) : Pass{.ran = false};
      },
      options);
}

}  // namespace postern::chores
