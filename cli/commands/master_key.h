#pragma once

#include "cli/command.h"

namespace postern::cli {

// These commands use the database directly, since the master key spans every
// environment and an API key has only one.
Command MasterKeyCommands();

}  // namespace postern::cli
