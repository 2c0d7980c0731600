#pragma once

#include <absl/status/status.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace postern::cli {

// How a parameter is written.
enum class Form {
  kValue,       // Once, and not empty, so that an unset "$VARIABLE" is caught.
  kText,        // Once, and possibly empty.
  kValueOrOff,  // A value, or "off" for zero.
  kPastTime,    // A time, or a duration that means so long ago.
  kSecret,      // A value, or @FILE or - to keep it out of the process list.
  kDocument,    // Text, @FILE or -, and possibly empty.
  kSwitch,      // Bare, or with =true or =false.
  kRepeated,    // Any number of times.
  kList,        // Any number of times, each with values between commas.
};

struct Parameter {
  // "--tenant" for a flag, or "ID" for a positional.
  std::string_view name;
  std::string_view placeholder;

  // The path of the request's field that it sets, if it sets one.
  std::string_view field;
  std::string_view help;
  Form form = Form::kValue;

  // A positional is required, and a flag is not, unless this says otherwise.
  bool required = !name.starts_with("--");
};

using Parameters = std::vector<Parameter>;

inline Parameters operator+(Parameters first, const Parameters& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// A parameter that was given. It has one value unless its form allows more, and
// a switch's is "true" or "false".
struct Argument {
  Parameter parameter;
  std::vector<std::string> values;
};

struct Arguments {
  std::vector<Argument> given;
  bool json = false;

  // Empty if the parameter was not given.
  std::span<const std::string> All(std::string_view name) const;
  std::optional<std::string> Get(std::string_view name) const;
  bool IsOn(std::string_view name) const { return Get(name) == "true"; }
};

// Either something to run or a group of further commands.
struct Command {
  std::string_view name;
  std::string_view summary;
  Parameters parameters;
  std::function<absl::Status(const Arguments&)> run;
  std::vector<Command> subcommands;

  // Command lines for --help, one a line. Without any, a command shows those of
  // its group that begin with its own words.
  std::string_view examples;

  // A check exits with 1 only for FoundFault, and with 3 for any other error,
  // so that a monitor can tell a fault from a check that could not run.
  bool is_check = false;
};

// The error that a check returns when it ran and found a fault.
absl::Status FoundFault(std::string_view message);

// Runs the command that the arguments name and reports its error. Returns the
// exit code: 0, 1 if the command failed, or 2 if the arguments named none.
int RunCommandLine(const Command& root, int argc, const char* const* argv);

}  // namespace postern::cli
