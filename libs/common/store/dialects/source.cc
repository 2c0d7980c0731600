#include "libs/common/store/dialects/source.h"

#include <absl/strings/str_replace.h>

#include "libs/common/platform/file.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/dialects/mysql.h"
#include "libs/common/store/dialects/postgres.h"
#include "libs/common/store/dialects/sql.h"
#include "libs/common/store/migrations/scripts.h"

namespace postern::dialects {

absl::StatusOr<std::unique_ptr<Source>> Open(const sources::Config& config,
                                             absl::Duration timeout) {
  return Annotate("url", config.dialect == sources::Dialect::kMysql
                             ? OpenMysql(config, timeout)
                             : OpenPostgres(config, timeout));
}

absl::StatusOr<std::vector<sources::Config>> ReadConfigs(
    const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path, 1 << 20));
  return Annotate(path,
                  sources::ParseConfigs(text, [](const std::string& file) {
                    return ReadTextFile(file, 16 << 10);
                  }));
}

std::string InstallScript(sources::Dialect dialect, const std::string& schema) {
  if (dialect == sources::Dialect::kMysql) {
    return fmt::format(
        "-- Hosts insert here in their own transactions. Postern's user needs "
        "SELECT and DELETE.\n{}\n",
        sql::kInstallMysqlScript);
  }
  return fmt::format(
      "-- Afterwards, give the hosts' role and Postern's their rights:\n"
      "--   GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA {0} TO app;\n"
      "--   GRANT SELECT, DELETE ON {0}.source_outbox TO postern;\n{1}\n",
      schema,
      migrations::InSchema(schema, sql::kInstallPostgresScript,
                           absl::StrReplaceAll(sql::kPreparePostgresScript,
                                               {{"@schema", schema}})));
}

}  // namespace postern::dialects
