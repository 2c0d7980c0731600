#pragma once

#include "libs/common/platform/settings/settings.h"

namespace postern::service {

// Sends spdlog's, gRPC's and Protobuf's messages to standard error, one to a
// line. Call it before any thread starts.
void SetUpLogging(settings::Role role, const settings::Settings& settings);

}  // namespace postern::service
