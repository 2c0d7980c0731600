#pragma once

#include <absl/status/status.h>

#include "libs/common/platform/settings/settings.h"

namespace postern::dispatcher {

// Runs the dispatcher until it is told to stop.
absl::Status Run(const settings::Settings& settings);

}  // namespace postern::dispatcher
