#include "libs/common/store/migrations/migrate.h"

#include <absl/status/status.h>
#include <absl/strings/str_join.h>

#include <string>
#include <vector>

#include "cli/commands/commands.h"
#include "cli/config.h"
#include "cli/terminal.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"

namespace postern::cli {
namespace {

absl::Status RunMigrations(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const auto db, OpenDatabase(arguments));
  ASSIGN_OR_RETURN(std::vector<std::string> applied, migrations::Migrate(*db));
  if (arguments.json) {
    for (std::string& name : applied) name = json::Quote(name);
    return Write(fmt::format("{{\"schema\":{},\"applied\":[{}]}}\n",
                             json::Quote(db->schema()),
                             absl::StrJoin(applied, ",")));
  }
  std::string text;
  for (const std::string& name : applied) text += "Applied " + name + ".\n";
  return Write(text + "Schema " + db->schema() + " is up to date.\n");
}

}  // namespace

Command MigrateCommand() {
  return {
      .name = "migrate",
      .summary = "Create or upgrade Postern's schema. Safe to repeat.",
      .parameters = DatabaseParameters(),
      .run = RunMigrations,
      .examples = "postern migrate --database-url postgresql://localhost/app"};
}

}  // namespace postern::cli
