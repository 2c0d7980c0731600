#include "libs/common/store/retention/shared_settings.h"

#include <absl/time/time.h>

#include <algorithm>

#include "libs/common/platform/status.h"
#include "libs/common/store/retention/sql.h"
#include "libs/common/store/retention/tables.h"

namespace postern::retention {

absl::Status Publish(db::Database& db, const settings::Settings& sweeper) {
  sql::RetentionRecord::Retentions retentions;
  for (const RetainedTable& table : RetainedTables()) {
    if (sweeper.chore_prune || sweeper.given.contains(table.setting()))
      retentions.Add(
          {.name = table.name, .keep_for = sweeper.*table.retention});
  }
  return db.Execute(sql::RetentionRecord{.retentions = retentions});
}

absl::StatusOr<settings::Settings> WithPublished(db::Database& db,
                                                 settings::Settings admin) {
  ASSIGN_OR_RETURN(const auto published, db.Query(sql::RetentionList{}));
  for (const RetainedTable& table : RetainedTables()) {
    const auto row = std::ranges::find(published, table.name,
                                       &sql::RetentionList::Row::name);
    if (row == published.end() || admin.given.contains(table.setting()))
      continue;
    const absl::Duration recorded = absl::Microseconds(row->microseconds);
    absl::Duration& retention = admin.*table.retention;
    if (!row->stale || recorded == absl::ZeroDuration() || recorded > retention)
      retention = recorded;
  }
  return admin;
}

}  // namespace postern::retention
