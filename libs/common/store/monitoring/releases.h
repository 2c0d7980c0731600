#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/db/database.h"

// What this release has that the one before it lacks.

namespace postern::monitoring {

// FAILED_PRECONDITION while a service of the earlier release is at work.
// `feature` is a noun for the message.
absl::Status CheckAllUpgraded(db::Transaction& tx, std::string_view feature);

// A sentence for each feature in use, on what a rollback would do to it.
absl::StatusOr<std::vector<std::string>> DescribeRollback(db::Transaction& tx);

}  // namespace postern::monitoring
