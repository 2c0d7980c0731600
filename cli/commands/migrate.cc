#include "libs/common/store/migrations/migrate.h"

#include <absl/status/status.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>

#include <string>
#include <vector>

#include "cli/commands/commands.h"
#include "cli/config.h"
#include "cli/terminal.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/migrations/guest.h"
#include "libs/common/store/migrations/scripts.h"

namespace postern::cli {
namespace {

absl::StatusOr<bool> DespitePublication(const Arguments& arguments) {
  bool despite = false;
  const auto given = FlagOrVariable(arguments, "--despite-publication");
  if (given && !absl::SimpleAtob(*given, &despite))
    return Invalid("POSTERN_DESPITE_PUBLICATION: must be true or false");
  return despite;
}

absl::Status PrintMigrations(const Arguments& arguments) {
  migrations::PrintOptions options{.test_kit = arguments.IsOn("--test-kit")};
  ASSIGN_OR_RETURN(options.schema, FindSchema(arguments));
  ASSIGN_OR_RETURN(options.despite_publication, DespitePublication(arguments));
  const size_t latest = migrations::All().size();
  if (!absl::SimpleAtoi(arguments.Get("--from").value_or("0"), &options.from) ||
      options.from > latest)
    return Invalid("--from: must be a schema's version, from 0 to {}", latest);
  const std::string sql = migrations::Print(migrations::All(), options);
  if (!arguments.json) return Write(sql);
  return Write(
      fmt::format("{{\"version\":{},\"sql\":{}}}\n", latest, json::Quote(sql)));
}

// Only a first migration is stopped, since an upgrade must not fail for what
// was there before it.
absl::Status HeedPublication(db::Database& db, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const bool despite, DespitePublication(arguments));
  ASSIGN_OR_RETURN(const auto name, db.Transact(migrations::FindPublication));
  if (!name) return absl::OkStatus();
  ASSIGN_OR_RETURN(const size_t applied, migrations::CountApplied(db));
  if (applied == 0 && !despite)
    return absl::FailedPreconditionError(migrations::RefusePublication(*name));
  Say("warning: " + migrations::WarnOfPublication(*name));
  return absl::OkStatus();
}

absl::Status RunMigrations(const Arguments& arguments) {
  if (arguments.IsOn("--print")) return PrintMigrations(arguments);
  if (arguments.Get("--from") || arguments.IsOn("--test-kit"))
    return Invalid("--from and --test-kit need --print");
  ASSIGN_OR_RETURN(const auto db, OpenDatabase(arguments));
  RETURN_IF_ERROR(HeedPublication(*db, arguments));
  ASSIGN_OR_RETURN(std::vector<std::string> applied, migrations::Migrate(*db));
  ASSIGN_OR_RETURN(const bool restored, migrations::RestoreRights(*db));
  const std::string advice =
      !restored
          ? ""
          : fmt::format(
                "Put back the schema's rights, which a restore had "
                "dropped. For each role that emits, now run:\n"
                "  GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA {} TO ROLE;\n",
                db->schema());
  if (arguments.json) {
    for (std::string& name : applied) name = json::Quote(name);
    return Write(
        fmt::format("{{\"schema\":{},\"applied\":[{}]{}}}\n",
                    json::Quote(db->schema()), absl::StrJoin(applied, ","),
                    restored ? ",\"advice\":" + json::Quote(advice) : ""));
  }
  std::string text;
  for (const std::string& name : applied) text += "Applied " + name + ".\n";
  return Write(text + advice + "Schema " + db->schema() + " is up to date.\n");
}

}  // namespace

Command MigrateCommand() {
  const Parameters own{
      {"--print", "", "",
       "Write the SQL for another tool to run, and do not connect.",
       Form::kSwitch},
      {"--from", "VERSION", "",
       "With --print, leave out the migrations up to this one."},
      {"--test-kit", "", "",
       "With --print, add the view `emitted` and the function `reset()`.",
       Form::kSwitch},
      {"--despite-publication", "", "",
       "Install even under a FOR ALL TABLES publication. Default: "
       "POSTERN_DESPITE_PUBLICATION.",
       Form::kSwitch}};
  return {.name = "migrate",
          .summary = "Create or upgrade Postern's schema. Safe to repeat.",
          .parameters = own + DatabaseParameters(),
          .run = RunMigrations,
          .examples =
              "postern migrate --database-url postgresql://localhost/app\n"
              "postern migrate --print --from 8 > V2__postern.sql"};
}

}  // namespace postern::cli
