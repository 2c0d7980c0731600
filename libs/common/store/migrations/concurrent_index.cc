#include "libs/common/store/migrations/concurrent_index.h"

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
      R"(CREATE\s+(?:UNIQUE\s+)?INDEX\s+CONCURRENTLY\s+(\w+)\s+ON\s+)");
  std::cmatch match;
  if (!std::regex_search(sql.begin(), sql.end(), match, head,
                         std::regex_constants::match_continuous))
    return std::nullopt;
  ConcurrentIndex index;
  index.name_ = match.str(1);
  index.head_ = match.str();
  index.tail_ = match.suffix();
  return index;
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
  return db.Maintain(head_ + schema + tail_, kLongestBuild);
}

}  // namespace postern::migrations
