#pragma once

#include <absl/status/statusor.h>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/settings/settings.h"

// Retention is stated once, to the sweeper. It records its settings in the
// database, where admin finds them when an operator prunes.

namespace postern::retention {

// Records a sweeper's retentions. One that does not prune records only those
// that it was given, so that its defaults do not replace another's choices.
absl::Status Publish(db::Database& db, const settings::Settings& sweeper);

// Admin's settings, with the recorded retentions in place of any that it was
// not given itself. One that no sweeper has repeated lately may have been
// withdrawn, so it counts only if it keeps more than the default does.
absl::StatusOr<settings::Settings> WithPublished(db::Database& db,
                                                 settings::Settings admin);

}  // namespace postern::retention
