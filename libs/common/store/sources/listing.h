#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <string>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "postern/v1/upkeep.pb.h"

namespace postern::sources {

// The sources that relays have in their settings, as they last reported them.
// One that no relay has tried within `missing_after` is marked as missing.
absl::StatusOr<std::vector<v1::InstallationStatus::Source>> List(
    db::Transaction& tx, absl::Duration missing_after);

// Takes off that list, and names, the sources that are not among `listed` and
// that no relay has held for `after`.
absl::StatusOr<std::vector<std::string>> Unlist(
    db::Transaction& tx, const std::vector<std::string>& listed,
    absl::Duration after);

}  // namespace postern::sources
