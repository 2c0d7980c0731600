#include "libs/common/store/migrations/concurrent_index.h"

#include <absl/strings/str_replace.h>
#include <absl/time/time.h>

#include <algorithm>
#include <regex>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/migrations/sql.h"

namespace postern::migrations {
namespace {

constexpr absl::Duration kLongestBuild = absl::Hours(24);

}  // namespace

std::optional<ConcurrentIndex> ConcurrentIndex::Parse(std::string_view sql) {
  while (sql.starts_with("--"))
    sql = Trim(sql.substr(std::min(sql.find('\n'), sql.size())));
  const std::regex head(
      R"(CREATE\s+(UNIQUE\s+)?INDEX\s+CONCURRENTLY\s+(\w+)\s+ON\s+(\w+))");
  std::cmatch match;
  if (!std::regex_search(sql.begin(), sql.end(), match, head,
                         std::regex_constants::match_continuous))
    return std::nullopt;
  ConcurrentIndex index;
  index.unique_ = match[1].matched;
  index.name_ = match.str(2);
  index.table_ = match.str(3);
  index.definition_ = Trim(match.suffix().str());
  return index;
}

std::string ConcurrentIndex::Statement(std::string_view how,
                                       std::string_view schema) const {
  return fmt::format("CREATE {}INDEX {}{} ON {}{} {}", unique_ ? "UNIQUE " : "",
                     how, name_, schema, table_, definition_);
}

std::string ConcurrentIndex::Script(std::string_view schema) const {
  return absl::StrReplaceAll(
      sql::kBuildIndexScript,
      {{"@index", name_},
       {"@table", table_},
       {"@plainly", Statement("", "")},
       {"@concurrently",
        Statement("CONCURRENTLY ", fmt::format("\"{}\".", schema))}});
}

absl::Status ConcurrentIndex::Build(db::Database& db,
                                    db::Transaction& tx) const {
  const std::string schema = fmt::format("\"{}\".", db.schema());
  ASSIGN_OR_RETURN(const auto earlier,
                   tx.Query(sql::IndexFind{.name = schema + name_}));
  if (!earlier.empty() && earlier[0].valid) return absl::OkStatus();

  RETURN_IF_ERROR(
      tx.Script(
            fmt::format("SET LOCAL idle_in_transaction_session_timeout = {}",
                        absl::ToInt64Milliseconds(kLongestBuild)))
          .status());
  if (!earlier.empty())
    RETURN_IF_ERROR(db.Maintain("DROP INDEX CONCURRENTLY " + schema + name_,
                                kLongestBuild));
  return db.Maintain(Statement("CONCURRENTLY ", schema), kLongestBuild);
}

}  // namespace postern::migrations
