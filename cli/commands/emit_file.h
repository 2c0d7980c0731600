#pragma once

#include <absl/status/status.h>

#include "cli/command.h"

namespace postern::cli {

// Runs `postern emit --file`.
absl::Status EmitFile(const Arguments& arguments);

}  // namespace postern::cli
