#include <absl/status/statusor.h>
#include <absl/strings/str_split.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

#include "cli/commands/commands.h"
#include "cli/config.h"
#include "cli/dev/stack.h"
#include "cli/terminal.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"

namespace postern::cli {
namespace {

constexpr std::string_view kWelcome = R"text(
Postern is ready. Ctrl-C stops it; its data stays in {directory}.

In another terminal, start a receiver:

  . {env}
  {postern} listen

In a third, send it an event over gRPC, and one from SQL:

  . {env}
  {postern} emit invoice.sent '{{"invoice": 42}}' --tenant acme
  psql "$POSTERN_DATABASE_URL" -c "SELECT {schema}.emit('invoice.paid', '{{}}', tenant => 'acme')"

This opens the console, signed in for 12 hours:

  {console}

)text";

// Also drops libpq's variables. The services will not get them, so they must
// not decide whether this process can connect either.
Variables TakeSettings() {
  Variables all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    all.insert(absl::StrSplit(*entry, absl::MaxSplits('=', 1)));
  }
  Variables settings;
  for (const auto& [name, value] : all) {
    if (name.starts_with("PG")) unsetenv(name.c_str());
    if (name.starts_with("POSTERN_")) settings[name] = value;
  }
  return settings;
}

std::string Welcome(const DataDir& data, const Variables& variables,
                    const std::string& console) {
  const auto schema = variables.find("POSTERN_SCHEMA");
  const std::string program = std::filesystem::read_symlink("/proc/self/exe");
  return fmt::format(
      kWelcome, fmt::arg("directory", Escape(data.path().string())),
      fmt::arg("env", Escape(ShellQuote((data.path() / "env").string()))),
      fmt::arg("console", console),
      fmt::arg("postern", Escape(ShellQuote(program))),
      fmt::arg("schema",
               schema == variables.end() ? "postern" : schema->second));
}

absl::Status Dev(const Arguments& arguments) {
  StopSignal stop;
  umask(077);
  ASSIGN_OR_RETURN(const std::filesystem::path path, FindDataDir(arguments));
  ASSIGN_OR_RETURN(const std::unique_ptr<DataDir> data, DataDir::Open(path));

  // POSTERN_DATABASE_URL is not read here, because a shell that sourced the
  // last run's env file has it set to that run's private database.
  Stack stack(*data,
              {.database_url = arguments.Get("--database-url"),
               .postgres_bin = FlagOrVariable(arguments, "--postgres-bin"),
               .random_ports = arguments.IsOn("--random-ports"),
               .settings = TakeSettings()},
              stop);
  const absl::StatusOr<Variables> variables = stack.Start();
  if (absl::IsCancelled(variables.status())) return absl::OkStatus();
  RETURN_IF_ERROR(variables.status());
  RETURN_IF_ERROR(data->Publish(*variables));
  RETURN_IF_ERROR(
      Write(arguments.json ? fmt::format("{{\"env_file\":{},\"console\":{}}}\n",
                                         json::Quote((path / "env").string()),
                                         json::Quote(stack.console_link()))
                           : Welcome(*data, *variables, stack.console_link())));
  stack.Run();
  return absl::OkStatus();
}

}  // namespace

Command DevCommand() {
  return {"dev",
          "Run PostgreSQL and all five services on loopback.",
          {kDataDir,
           {"--random-ports", "", "", "Use free ports, not 7450 to 7456.",
            Form::kSwitch},
           {"--database-url", "URL", "",
            "Use this database in place of a private one.", Form::kSecret},
           {"--postgres-bin", "DIR", "",
            "Where initdb and postgres are. Default: POSTERN_POSTGRES_BIN, or "
            "under /usr/lib/postgresql."}},
          Dev};
}

}  // namespace postern::cli
