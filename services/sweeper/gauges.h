#pragma once

#include <absl/status/statusor.h>

#include <vector>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/store/chores/chores.h"

namespace postern::sweeper {

// Measures the installation into this process's metrics. Every replica exports
// the same values, since they all come from the database.
absl::StatusOr<loop::Progress> RefreshGauges(
    db::Database& db, const settings::Settings& settings,
    const std::vector<chores::Chore>& chores);

}  // namespace postern::sweeper
