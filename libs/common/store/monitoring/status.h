#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/settings/settings.h"
#include "postern/v1/upkeep.pb.h"

namespace postern::monitoring {

// Measures the whole installation, and says what is wrong with it.
absl::StatusOr<v1::InstallationStatus> Survey(
    db::Database& db, const settings::Settings& settings);

// The environments that got events in the last hour, although they have neither
// an endpoint nor a key. Their names are probably mistakes.
absl::StatusOr<std::vector<std::string>> FindUnheardEnvironments(
    db::Transaction& tx);

}  // namespace postern::monitoring
