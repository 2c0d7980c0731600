#include "cli/command.h"

#include <absl/status/statusor.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <utility>

#include "cli/input.h"
#include "cli/terminal.h"
#include "libs/common/platform/settings/command_line.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::cli {
namespace {

constexpr int kUsageError = 2;
constexpr int kCouldNotCheck = 3;
constexpr absl::string_view kFaultMark = "postern/fault";
constexpr size_t kMaxSecretFileBytes = 17 << 10;
constexpr size_t kMaxDocumentBytes = 65 << 10;

void Declare(const Parameter& parameter, CLI::App& app) {
  const std::string name(parameter.name);
  const std::string help(parameter.help);
  if (parameter.form == Form::kSwitch) {
    app.add_flag(name, help)->required(parameter.required);
    return;
  }
  CLI::Option* option = app.add_option(name, CLI::callback_t(), help);
  option->type_name(std::string(parameter.placeholder));
  option->required(parameter.required);
  if (parameter.form == Form::kRepeated || parameter.form == Form::kList) {
    option->take_all();
  }
}

std::string Footer(std::string_view examples, const std::string& words) {
  std::string footer;
  for (const auto line : absl::StrSplit(ToAbsl(examples), '\n')) {
    if ((std::string(line) + " ").starts_with(words + " "))
      footer += fmt::format("\n  {}", FromAbsl(line));
  }
  return footer.empty() ? "" : "Examples:" + footer;
}

// `words` name the command, and `examples` are its group's.
void Declare(const Command& command, const std::string& words,
             std::string_view examples, CLI::App& app, bool& json) {
  if (!command.examples.empty()) examples = command.examples;
  app.footer(Footer(examples, words));
  app.require_subcommand(0, 1);
  for (const Parameter& parameter : command.parameters) Declare(parameter, app);
  app.add_flag("--json", json, "Print JSON, with the protos' field names.");
  for (const Command& subcommand : command.subcommands) {
    Declare(subcommand, fmt::format("{} {}", words, subcommand.name), examples,
            *app.add_subcommand(std::string(subcommand.name),
                                std::string(subcommand.summary)),
            json);
  }
}

absl::StatusOr<std::vector<std::string>> ReadValues(
    Form form, const std::vector<std::string>& texts) {
  std::vector<std::string> values;
  for (const std::string& text : texts) {
    if (form == Form::kSwitch) {
      bool on = false;
      if (!absl::SimpleAtob(text, &on)) {
        return Invalid("\"{}\" is neither true nor false", text);
      }
      values.assign(1, on ? "true" : "false");
    } else if (form == Form::kList) {
      for (const auto item :
           absl::StrSplit(text, ',', absl::SkipWhitespace())) {
        values.emplace_back(Trim(FromAbsl(item)));
      }
    } else if (form == Form::kSecret) {
      ASSIGN_OR_RETURN(const std::string secret,
                       ReadInput(text, kMaxSecretFileBytes));
      values.emplace_back(Trim(secret));
    } else if (form == Form::kDocument) {
      ASSIGN_OR_RETURN(values.emplace_back(),
                       ReadInput(text, kMaxDocumentBytes));
    } else {
      values.push_back(form == Form::kValueOrOff && text == "off" ? "0" : text);
    }
  }
  if (form != Form::kText && form != Form::kDocument &&
      (values.empty() || values.front().empty())) {
    return Invalid("is empty");
  }
  return values;
}

absl::Status Run(const Command& command, const CLI::App& app, bool json) {
  Arguments arguments{.json = json};
  for (const Parameter& parameter : command.parameters) {
    const CLI::Option& option = *app.get_option(std::string(parameter.name));
    if (option.empty()) continue;
    ASSIGN_OR_RETURN(
        std::vector<std::string> values,
        Annotate(parameter.name, ReadValues(parameter.form, option.results())));
    arguments.given.push_back({parameter, std::move(values)});
  }
  return command.run(arguments);
}

// How far down the tree of commands the arguments led.
struct Choice {
  const Command* command;
  const CLI::App* app;
  std::string words;
};

Choice Choose(const Command& root, const CLI::App& app) {
  Choice choice{&root, &app, app.get_name()};
  while (!choice.app->get_subcommands().empty()) {
    choice.app = choice.app->get_subcommands().front();
    const std::string& name = choice.app->get_name();
    choice.command =
        &*std::ranges::find(choice.command->subcommands, name, &Command::name);
    choice.words += " " + name;
  }
  return choice;
}

}  // namespace

std::span<const std::string> Arguments::All(std::string_view name) const {
  for (const Argument& argument : given) {
    if (argument.parameter.name == name) return argument.values;
  }
  return {};
}

std::optional<std::string> Arguments::Get(std::string_view name) const {
  const std::span<const std::string> values = All(name);
  if (values.empty()) return std::nullopt;
  return values.front();
}

absl::Status FoundFault(std::string_view message) {
  absl::Status status = absl::FailedPreconditionError(ToAbsl(message));
  status.SetPayload(kFaultMark, absl::Cord());
  return status;
}

int RunCommandLine(const Command& root, int argc, const char* const* argv) {
  CLI::App app{std::string(root.summary), std::string(root.name)};
  app.set_version_flag("--version", std::string(settings::Version()));
  bool json = false;
  Declare(root, app.get_name(), "", app, json);

  try {
    settings::ParseCommandLine(app, argc, argv);
  } catch (const CLI::Success& answered) {
    return app.exit(answered);
  } catch (const CLI::ParseError& error) {
    Say(fmt::format("postern: {}; see `{} --help`", error.what(),
                    Choose(root, app).words));
    return kUsageError;
  }

  const Choice choice = Choose(root, app);
  if (!choice.command->run) {
    std::cerr << app.help();
    return kUsageError;
  }
  const absl::Status status = Run(*choice.command, *choice.app, json);
  if (status.ok()) return EXIT_SUCCESS;
  Say(fmt::format("postern: {}", Message(status)));
  return choice.command->is_check && !status.GetPayload(kFaultMark)
             ? kCouldNotCheck
             : EXIT_FAILURE;
}

}  // namespace postern::cli
