#pragma once

#include <absl/status/statusor.h>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/settings/settings.h"
#include "postern/v1/upkeep.pb.h"

namespace postern::monitoring {

// Measures the whole installation, and says what is wrong with it.
absl::StatusOr<v1::InstallationStatus> Survey(
    db::Database& db, const settings::Settings& settings);

}  // namespace postern::monitoring
