#include "libs/common/platform/settings/settings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <variant>

#include "libs/common/platform/duration.h"
#include "libs/common/platform/settings/catalog.h"
#include "libs/common/platform/settings/command_line.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::settings {
namespace {

std::string Variable(const Setting& setting) {
  return "POSTERN_" + absl::AsciiStrToUpper(ToAbsl(setting.name));
}

std::string Flag(const Setting& setting) {
  return "--" + absl::StrReplaceAll(ToAbsl(setting.name), {{"_", "-"}});
}

bool IsWord(std::string_view text, std::string_view word) {
  return absl::EqualsIgnoreCase(ToAbsl(text), ToAbsl(word));
}

absl::Status Read(const TextField& field, std::string_view text,
                  Settings& settings) {
  if (field.check != nullptr) RETURN_IF_ERROR(field.check(text));
  settings.*field.member = text;
  return absl::OkStatus();
}

absl::Status Read(const SwitchField& field, std::string_view text,
                  Settings& settings) {
  if (IsWord(text, "on") || IsWord(text, "off")) {
    settings.*field.member = IsWord(text, "on");
  } else if (!absl::SimpleAtob(ToAbsl(text), &(settings.*field.member))) {
    return Invalid("\"{}\" is neither true nor false", Printable(text));
  }
  return absl::OkStatus();
}

absl::Status Read(const NumberField& field, std::string_view text,
                  Settings& settings) {
  int value = 0;
  const bool off = field.min == 0 && IsWord(text, "off");
  if (!off && (!absl::SimpleAtoi(ToAbsl(text), &value) || value < field.min ||
               value > field.max)) {
    return Invalid("\"{}\" is not a whole number from {} to {}",
                   Printable(text), field.min, field.max);
  }
  settings.*field.member = value;
  return absl::OkStatus();
}

absl::Status Read(const DurationField& field, std::string_view text,
                  Settings& settings) {
  const bool off = field.min == absl::ZeroDuration() && IsWord(text, "off");
  ASSIGN_OR_RETURN(const absl::Duration value, ParseDuration(off ? "0" : text));
  if (value < field.min || value > field.max) {
    return Invalid("\"{}\" is not from {} to {}", Printable(text),
                   DurationText(field.min), DurationText(field.max));
  }
  settings.*field.member = value;
  return absl::OkStatus();
}

absl::Status Read(const RetentionField& field, std::string_view text,
                  Settings& settings) {
  const bool off = text.empty() || IsWord(text, "off");
  ASSIGN_OR_RETURN(settings.*field.member, ParseDuration(off ? "0" : text));
  if (!off && settings.*field.member == absl::ZeroDuration()) {
    return Invalid(
        "\"{}\" could mean at once or never; give a length such as 1h, or off",
        Printable(text));
  }
  if (!off && settings.*field.member < field.min) {
    return Invalid("must be {} or more, {}", DurationText(field.min),
                   field.why_min);
  }
  return absl::OkStatus();
}

absl::Status Read(const TimeOfDayField& field, std::string_view text,
                  Settings& settings) {
  absl::string_view clock = ToAbsl(text);
  if (absl::EndsWithIgnoreCase(clock, "UTC")) clock.remove_suffix(3);
  absl::Time time;
  if (!absl::ParseTime("%Y-%m-%d %H:%M", absl::StrCat("1970-01-01 ", clock),
                       &time, nullptr)) {
    return Invalid("\"{}\" is not a UTC time of day such as 03:10",
                   Printable(text));
  }
  settings.*field.member = time - absl::UnixEpoch();
  return absl::OkStatus();
}

absl::Status Set(const Setting& setting, std::string_view text,
                 Settings& settings) {
  return Annotate(
      fmt::format("{} ({}, {})", setting.name, Flag(setting),
                  Variable(setting)),
      std::visit(
          [&](const auto& field) { return Read(field, Trim(text), settings); },
          setting.field));
}

absl::Status CheckTogether(const Settings& settings) {
  if (settings.request_timeout >= settings.stranded_after) {
    return Invalid(
        "request_timeout ({}) must be shorter than stranded_after ({}), or a "
        "request could outlast its lease",
        DurationText(settings.request_timeout),
        DurationText(settings.stranded_after));
  }
  if (!settings.relay_token.empty() &&
      settings.relay_token == settings.sender_token) {
    return Invalid(
        "sender_token must differ from relay_token, or a sender could fan out");
  }
  if (settings.tls_cert.empty() != settings.tls_key.empty()) {
    return Invalid("tls_cert and tls_key must be given together");
  }
  if (settings.tls_cert.empty() && !settings.tls_client_ca.empty()) {
    return Invalid("tls_client_ca needs tls_cert and tls_key");
  }
  if (settings.dispatcher_ca.empty() && !settings.dispatcher_name.empty()) {
    return Invalid("dispatcher_name needs dispatcher_ca");
  }
  return absl::OkStatus();
}

// Quotes a flag's name and no more, because a value may be a secret.
absl::Status RefuseUnknown(std::string_view argument) {
  if (!argument.starts_with('-')) {
    return Invalid("a value has no flag before it; see --help");
  }
  return Invalid("{}: is not a flag of this service; see --help",
                 Printable(argument.substr(0, argument.find('='))));
}

}  // namespace

std::string_view RoleName(Role role) {
  constexpr std::array kNames{"relay", "dispatcher", "sender", "sweeper",
                              "admin"};
  return kNames.at(static_cast<size_t>(role));
}

std::string_view Version() { return POSTERN_VERSION; }

Settings DefaultSettings() {
  Settings settings;
  for (const Setting& setting : Catalog()) {
    // Only a required setting fails, and it stays empty.
    Set(setting, setting.fallback, settings).IgnoreError();
  }
  return settings;
}

absl::Status SetSetting(Settings& settings, std::string_view name,
                        std::string_view text) {
  const auto setting = std::ranges::find(Catalog(), name, &Setting::name);
  if (setting == Catalog().end())
    return Invalid("there is no setting \"{}\"", Printable(name));
  return Set(*setting, text, settings);
}

std::vector<std::string> VariablesOf(Role role) {
  std::vector<std::string> variables;
  for (const Setting& setting : Catalog()) {
    if (setting.IsFor(role)) variables.push_back(Variable(setting));
  }
  return variables;
}

absl::StatusOr<std::optional<Settings>> LoadSettings(Role role, int argc,
                                                     const char* const* argv) {
  CLI::App app(
      "A Postern service. Each flag is also a variable: --log-level is "
      "POSTERN_LOG_LEVEL.",
      fmt::format("postern-{}", RoleName(role)));
  app.set_version_flag("--version", std::string(Version()));

  std::map<const Setting*, std::string> texts;
  for (const Setting& setting : Catalog()) {
    if (!setting.IsFor(role)) continue;
    const char* variable = std::getenv(Variable(setting).c_str());
    std::string& text = texts[&setting] =
        variable != nullptr ? variable : setting.fallback;
    const std::string help =
        setting.fallback.empty()
            ? std::string(setting.help)
            : fmt::format("{} Default: {}.", setting.help, setting.fallback);
    if (std::holds_alternative<SwitchField>(setting.field)) {
      app.add_flag(Flag(setting), text, help);
    } else {
      app.add_option(Flag(setting), text, help);
    }
  }
  try {
    ParseCommandLine(app, argc, argv);
  } catch (const CLI::Success& answered) {
    app.exit(answered);
    return std::nullopt;
  } catch (const CLI::ExtrasError&) {
    return RefuseUnknown(app.remaining().front());
  } catch (const CLI::ParseError& error) {
    return Invalid("{}; see --help", Printable(error.what()));
  }

  Settings settings = DefaultSettings();
  for (const auto& [setting, text] : texts) {
    RETURN_IF_ERROR(Set(*setting, text, settings));
    if (app.count(Flag(*setting)) > 0 ||
        std::getenv(Variable(*setting).c_str()) != nullptr)
      settings.given.emplace(setting->name);
  }
  RETURN_IF_ERROR(CheckTogether(settings));
  return settings;
}

}  // namespace postern::settings
