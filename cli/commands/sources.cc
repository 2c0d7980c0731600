#include <absl/status/status.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <future>
#include <string>
#include <vector>

#include "cli/commands/commands.h"
#include "cli/config.h"
#include "cli/terminal.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/dialects/source.h"

namespace postern::cli {
namespace {

absl::Status PrintSourceSql(const Arguments& arguments) {
  const std::string name = arguments.Get("--dialect").value_or("postgres");
  const bool mysql = name == "mysql" || name == "mariadb";
  if (!mysql && name != "postgres" && name != "postgresql")
    return Invalid("--dialect: must be postgres or mysql");
  // POSTERN_SCHEMA is about Postern's own database, so it has no say here.
  settings::Settings named = settings::DefaultSettings();
  if (const auto schema = arguments.Get("--schema"))
    RETURN_IF_ERROR(settings::SetSetting(named, "schema", *schema));
  const std::string sql = dialects::InstallScript(
      mysql ? sources::Dialect::kMysql : sources::Dialect::kPostgres,
      named.schema);
  return Write(arguments.json ? json::Object().Text("sql", sql).Close() + "\n"
                              : sql);
}

// Does all that a relay would, on no row, and returns the backlog.
absl::StatusOr<int64_t> TrySource(const sources::Config& config,
                                  absl::Duration timeout) {
  ASSIGN_OR_RETURN(const auto source, dialects::Open(config, timeout));
  RETURN_IF_ERROR(source->Read(1).status());
  const bool deletes =
      config.layout.columns[sources::Field::kProcessed].empty();
  RETURN_IF_ERROR(
      Annotate(deletes ? "cannot DELETE its rows" : "cannot UPDATE its rows",
               source->LetGo({}).status()));
  return source->Count();
}

std::string DescribeTry(const std::string& name,
                        const absl::StatusOr<int64_t>& backlog, bool json) {
  if (json) {
    return json::Object()
        .Text("name", name)
        .Json("ok", backlog.ok() ? "true" : "false")
        .Json("backlog", backlog.ok() ? std::to_string(*backlog) : "")
        .Text("error", Message(backlog.status()))
        .Close();
  }
  if (!backlog.ok())
    return fmt::format("{}: {}\n", name, Escape(Message(backlog.status())));
  return fmt::format(
      "{}: ok, {}{} waiting\n", name,
      *backlog >= dialects::kMostCounted ? "at least " : "",
      *backlog == 1 ? "1 row" : fmt::format("{} rows", *backlog));
}

absl::Status CheckSources(const Arguments& arguments) {
  const auto path = FlagOrVariable(arguments, "--sources");
  if (!path) return Invalid("POSTERN_SOURCES is not set; pass --sources FILE");
  ASSIGN_OR_RETURN(auto configs, dialects::ReadConfigs(*path));
  if (const auto only = arguments.Get("NAME")) {
    std::erase_if(configs,
                  [&](const auto& config) { return config.name != *only; });
    if (configs.empty()) return Invalid("{} has no source {}", *path, *only);
  }
  ASSIGN_OR_RETURN(const absl::Duration timeout, FindDatabaseTimeout());

  // They are tried at once, so that those which hang cost one timeout in all.
  std::vector<std::future<absl::StatusOr<int64_t>>> tries;
  tries.reserve(configs.size());
  for (const sources::Config& config : configs)
    tries.push_back(std::async(std::launch::async, TrySource, config, timeout));
  std::vector<std::string> lines;
  int faults = 0;
  for (size_t i = 0; i < configs.size(); ++i) {
    const absl::StatusOr<int64_t> backlog = tries[i].get();
    if (!backlog.ok()) ++faults;
    lines.push_back(DescribeTry(configs[i].name, backlog, arguments.json));
  }
  RETURN_IF_ERROR(Write(arguments.json ? "{\"sources\":[" +
                                             absl::StrJoin(lines, ",") + "]}\n"
                                       : absl::StrJoin(lines, "")));
  if (faults == 0) return absl::OkStatus();
  return FoundFault(
      fmt::format("{} of {} cannot be drained", faults, configs.size()));
}

}  // namespace

Command SourceCommands() {
  const Command sql{
      .name = "sql",
      .summary = "Print what to install in a source.",
      .parameters = {{"--dialect", "NAME", "",
                      "postgres, or mysql for MySQL and MariaDB. Default: "
                      "postgres."},
                     {"--schema", "NAME", "",
                      "The PostgreSQL schema to make. Default: postern."}},
      .run = PrintSourceSql};
  const Command check{
      .name = "check",
      .summary = "Connect to each source, and say what is wrong with it.",
      .parameters =
          {{"NAME", "", "", "Check only this one.", Form::kValue, false},
           {"--sources", "FILE", "",
            "The relay's file of sources. Default: POSTERN_SOURCES."}},
      .run = CheckSources,
      .is_check = true};
  return {.name = "sources",
          .summary = "Set up other databases, whose events the relays drain.",
          .subcommands = {sql, check},
          .examples =
              "postern sources sql | psql postgresql://localhost/billing\n"
              "postern sources sql --dialect mysql\n"
              "postern sources check --sources sources.json"};
}

}  // namespace postern::cli
