#include "libs/common/store/dialects/mysql.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <map>
#include <utility>

#include "libs/common/platform/mysql/connection.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/dialects/selection.h"

namespace postern::dialects {
namespace {

using sources::Column;
using sources::Field;
using Cells = std::span<const std::string_view>;

Column::Kind KindOfMysql(std::string_view type) {
  const auto has = [&](std::string_view word) {
    return type.substr(0, type.find('(')).find(word) != std::string_view::npos;
  };
  if (has("tinyint") || type == "bit(1)") return Column::Kind::kFlag;
  if (has("int") || has("decimal")) return Column::Kind::kNumber;
  if (has("binary") || has("blob")) return Column::Kind::kBytes;
  if (has("datetime") || has("timestamp")) return Column::Kind::kTime;
  return Column::Kind::kOther;
}

absl::StatusOr<std::vector<Column>> DescribeTable(mysql::Connection& connection,
                                                  const std::string& table) {
  std::vector<Column> columns;
  // SHOW COLUMNS would leave out, without a word, what this user may not read.
  const absl::Status readable =
      connection.Execute("SELECT 1 FROM " + table + " LIMIT 0").status();
  if (absl::IsNotFound(readable)) return columns;
  RETURN_IF_ERROR(readable);
  RETURN_IF_ERROR(
      connection.Query("SHOW COLUMNS FROM " + table, [&](Cells row) {
        columns.push_back(
            {std::string(row[0]), KindOfMysql(row[1]), row[2] == "YES"});
      }));
  std::map<std::string, std::vector<std::string>> unique_indexes;
  RETURN_IF_ERROR(connection.Query(
      "SHOW INDEX FROM " + table + " WHERE Non_unique = 0", [&](Cells row) {
        unique_indexes[std::string(row[2])].emplace_back(row[4]);
      }));
  for (Column& column : columns) {
    for (const auto& [index, parts] : unique_indexes)
      column.unique |= parts == std::vector{column.name};
  }
  return columns;
}

// A connection, and the statements for the table that it found.
struct MysqlTable {
  MysqlTable(std::unique_ptr<mysql::Connection> opened,
             const sources::Layout& layout, const Columns& columns)
      : connection(std::move(opened)), id(columns[Field::kId]) {
    const std::string table = QuoteTable(layout, '`');
    const Column& mark = columns[Field::kProcessed];
    const std::string marked = QuoteName(mark.name, '`');
    std::string unmarked = "true";
    std::string change = "DELETE FROM " + table;
    if (mark.kind == Column::Kind::kFlag) {
      unmarked = fmt::format("({0} = 0 OR {0} IS NULL)", marked);
      change = fmt::format("UPDATE {} SET {} = 1", table, marked);
    } else if (mark.kind == Column::Kind::kTime) {
      unmarked = marked + " IS NULL";
      change = fmt::format("UPDATE {} SET {} = NOW(6)", table, marked);
    }
    const std::string waiting =
        fmt::format("FROM {} t WHERE {}", table, unmarked);
    const auto cut = [](const Column& /*column*/, const std::string& name,
                        size_t most) {
      return fmt::format("LEFT({}, {})", name, most);
    };
    const std::string key = QuoteName(id.name, '`');
    const std::string version =
        fmt::format("CONCAT_WS('', SHA2({}, 256), SHA2({}, 256))",
                    QuoteName(columns[Field::kType].name, '`'),
                    QuoteName(columns[Field::kPayload].name, '`'));
    const std::string& order = columns[Field::kOrder].name;
    // Only keys are sorted, because a large payload overflows the sort buffer.
    before_limit = fmt::format(
        "SELECT {}, {} FROM (SELECT t.{} AS postern_id, t.{} AS postern_order "
        "{} {} LIMIT ",
        SelectList(columns, '`', cut), version, key,
        order.empty() ? key : QuoteName(order, '`'), waiting,
        OrderBy(columns, '`'));
    after_limit = fmt::format(
        ") picked STRAIGHT_JOIN {} t ON t.{} = postern_id ORDER BY "
        "postern_order, postern_id",
        table, key);
    lock = fmt::format("SELECT 1 FROM {} WHERE {} = ", table, key);
    let_go = fmt::format("{} WHERE {} = ", change, key);
    unchanged = fmt::format(" AND {} = ", version);
    count = CountOf(waiting);
  }

  // A number in quotes would be compared as a double, and so could match its
  // neighbours.
  std::string Literal(std::string_view value) const {
    if (id.kind == Column::Kind::kBytes) return "X'" + ToHex(value) + "'";
    const bool is_number =
        id.kind == Column::Kind::kNumber &&
        value.find_first_not_of("-.0123456789") == std::string_view::npos;
    return is_number ? std::string(value) : connection->Quote(value);
  }

  std::string Read(int limit) const {
    return before_limit + std::to_string(limit) + after_limit;
  }

  std::string LetGo(const std::string& key, std::string_view version) const {
    return fmt::format("{0}{1} FOR UPDATE NOWAIT;{2}{1}{3}{4};", lock, key,
                       let_go, unchanged, connection->Quote(version));
  }

  std::unique_ptr<mysql::Connection> connection;
  Column id;
  // These are the parts of Read and LetGo that never change.
  std::string before_limit;
  std::string after_limit;
  std::string lock;
  std::string let_go;
  std::string unchanged;
  std::string count;
};

class Mysql final : public Source {
 public:
  Mysql(sources::Layout layout, mysql::Url url, absl::Duration timeout)
      : layout_(std::move(layout)), url_(std::move(url)), timeout_(timeout) {}

  absl::StatusOr<std::vector<sources::Row>> Read(int limit) override {
    std::vector<sources::Row> rows;
    size_t bytes = 0;
    RETURN_IF_ERROR(With([&](MysqlTable& table) {
      return table.connection->Query(table.Read(limit), [&](Cells cells) {
        if (bytes >= kBatchBytes) return;
        std::ranges::copy(cells.first(cells.size() - 1),
                          rows.emplace_back().begin());
        rows.back().version = cells.back();
        bytes += rows.back()[Field::kPayload].size();
      });
    }));
    return rows;
  }

  // Each row has a statement of its own. For a list of ids the server may scan
  // the table, and so wait for the rows that hosts have not committed yet.
  absl::StatusOr<int64_t> LetGo(std::span<const sources::Row> rows) override {
    int64_t found = 0;
    RETURN_IF_ERROR(With([&](MysqlTable& table) {
      std::string script = "START TRANSACTION;";
      if (rows.empty()) script += table.LetGo("NULL", "");
      for (const sources::Row& row : rows)
        script += table.LetGo(table.Literal(row[Field::kId]), row.version);
      ASSIGN_OR_RETURN(found, table.connection->Execute(script + "COMMIT"));
      return absl::OkStatus();
    }));
    return found;
  }

  absl::StatusOr<int64_t> Count() override {
    int64_t count = 0;
    RETURN_IF_ERROR(With([&](MysqlTable& table) {
      return table.connection->Query(table.count, [&](Cells row) {
        if (!absl::SimpleAtoi(ToAbsl(row[0]), &count)) count = 0;
      });
    }));
    return count;
  }

 private:
  // After an error it starts afresh, since the connection may be lost or the
  // table changed.
  absl::Status With(const std::function<absl::Status(MysqlTable&)>& use) {
    if (table_ == nullptr) {
      ASSIGN_OR_RETURN(auto connection,
                       mysql::Connection::Open(url_, timeout_));
      ASSIGN_OR_RETURN(const std::vector<Column> described,
                       DescribeTable(*connection, QuoteTable(layout_, '`')));
      ASSIGN_OR_RETURN(const Columns columns, Resolve(layout_, described));
      table_ =
          std::make_unique<MysqlTable>(std::move(connection), layout_, columns);
    }
    absl::Status status = use(*table_);
    if (!status.ok()) table_.reset();
    return status;
  }

  const sources::Layout layout_;
  const mysql::Url url_;
  const absl::Duration timeout_;
  std::unique_ptr<MysqlTable> table_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Source>> OpenMysql(const sources::Config& config,
                                                  absl::Duration timeout) {
  ASSIGN_OR_RETURN(mysql::Url url, mysql::Url::Parse(config.url));
  return std::make_unique<Mysql>(config.layout, std::move(url), timeout);
}

}  // namespace postern::dialects
