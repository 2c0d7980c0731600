#pragma once

#include <CLI/CLI.hpp>

namespace postern::settings {

// Parses as `CLI::App::parse` does, and throws as it does. But `--name=`, as a
// shell leaves it when a variable is unset, gives the option an empty value.
// CLI11 alone would take the next argument for it.
void ParseCommandLine(CLI::App& app, int argc, const char* const* argv);

}  // namespace postern::settings
