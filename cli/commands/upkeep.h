#pragma once

#include <vector>

#include "cli/command.h"

namespace postern::cli {

Command BacklogCommand();
Command StatusCommand();

// The commands backlog, status, usage, prune and chores.
std::vector<Command> UpkeepCommands();

}  // namespace postern::cli
