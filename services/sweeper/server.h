#pragma once

#include <absl/status/status.h>

#include "libs/common/platform/settings/settings.h"

namespace postern::sweeper {

// Runs the sweeper until it is told to stop.
absl::Status Run(const settings::Settings& settings);

}  // namespace postern::sweeper
