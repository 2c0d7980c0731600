#include "libs/common/store/dialects/postgres.h"

#include <optional>
#include <utility>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/dialects/selection.h"
#include "libs/common/store/dialects/sql.h"

namespace postern::dialects {
namespace {

using sources::Column;
using sources::Field;

// A row's place and writer, which no other row or version of it shares.
constexpr const char* kVersion = "concat(t.ctid, t.tableoid, ' ', t.xmin)";

// This is far below the second after which PostgreSQL looks for a deadlock.
constexpr absl::Duration kRowLockTimeout = absl::Milliseconds(50);

Column::Kind KindOf(const sql::TableDescribe::Row& column) {
  if (column.type == "bytea") return Column::Kind::kBytes;
  if (column.category == "A") return Column::Kind::kArray;
  if (column.category == "B") return Column::Kind::kFlag;
  if (column.category == "D") return Column::Kind::kTime;
  return Column::Kind::kOther;
}

std::string AsText(const Column& column, const std::string& name, size_t most) {
  if (column.kind == Column::Kind::kBytes)
    return fmt::format("substr({}, 1, {})", name, most);
  // An array may have more than one dimension, and reads as flat.
  const std::string value =
      column.kind != Column::Kind::kArray
          ? name
          : fmt::format(
                "CASE WHEN {0} IS NOT NULL THEN to_json(ARRAY(SELECT "
                "unnest({0}))) END",
                name);
  return fmt::format("left({}::text, {})", value, most);
}

// The statements for one table.
struct PostgresTable {
  PostgresTable(const sources::Layout& layout, Columns resolved)
      : columns(std::move(resolved)) {
    const std::string table = QuoteTable(layout, '"') + " t";
    const Column& mark = columns[Field::kProcessed];
    const std::string marked = QuoteName(mark.name, '"');
    std::string unmarked = "true";
    std::string change = "DELETE FROM " + table;
    if (mark.kind == Column::Kind::kFlag) {
      // Only NOT would match the predicate of the usual partial index.
      unmarked = mark.nullable ? marked + " IS NOT TRUE" : "NOT " + marked;
      change = fmt::format("UPDATE {} SET {} = true", table, marked);
    } else if (mark.kind == Column::Kind::kTime) {
      unmarked = marked + " IS NULL";
      change = fmt::format("UPDATE {} SET {} = now()", table, marked);
    }
    const std::string waiting =
        fmt::format("FROM {} WHERE {}", table, unmarked);
    read = fmt::format(
        "SELECT * FROM (SELECT *, sum(octet_length(payload)) OVER (ROWS "
        "BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before FROM "
        "(SELECT {}, {} AS version {} {} LIMIT $1::bigint) next) sized "
        "WHERE coalesce(bytes_before, 0) < {}",
        SelectList(columns, '"', AsText), kVersion, waiting,
        OrderBy(columns, '"'), kBatchBytes);
    // IS TRUE keeps the planner from making a join of the second condition.
    let_go = fmt::format(
        "WITH gone AS ({} WHERE t.ctid = ANY ($1::text[]::tid[]) AND ({} IN "
        "(SELECT unnest($2::text[]))) IS TRUE RETURNING 1) SELECT count(*) "
        "FROM gone",
        change, kVersion);
    count = CountOf(waiting);
  }

  Columns columns;
  std::string read;
  std::string let_go;
  std::string count;
};

class Postgres final : public Source {
 public:
  Postgres(sources::Layout layout, std::unique_ptr<db::Database> db)
      : layout_(std::move(layout)), db_(std::move(db)) {}

  absl::StatusOr<std::vector<sources::Row>> Read(int limit) override {
    RETURN_IF_ERROR(Describe());
    db::Params params;
    db::Value<int64_t>(limit).AddTo(params);
    ASSIGN_OR_RETURN(const db::Result result,
                     Poll("read", table_->read, params));
    // A row's fields are followed by its version and `bytes_before`.
    constexpr size_t kWidth = sources::kFieldNames.size() + 2;
    std::vector<sources::Row> rows(result.cells.size() / kWidth);
    for (size_t row = 0; row < rows.size(); ++row) {
      rows[row].version = result.cells[row * kWidth + rows[row].size()];
      for (size_t i = 0; i < rows[row].size(); ++i) {
        const size_t cell = row * kWidth + i;
        if (table_->columns.at(i).kind == Column::Kind::kBytes)
          rows[row].at(i) = result.Get<db::Blob>(cell);
        else
          rows[row].at(i) = result.cells[cell];
      }
    }
    return rows;
  }

  absl::StatusOr<int64_t> LetGo(std::span<const sources::Row> rows) override {
    RETURN_IF_ERROR(Describe());
    const auto place = [](const sources::Row& row) {
      return std::string_view(row.version).substr(0, row.version.find(')') + 1);
    };
    db::Params params;
    db::Array<std::string_view>(rows, place).AddTo(params);
    db::Array<std::string_view>(rows, &sources::Row::version).AddTo(params);
    const std::string name = NameOf("let_go");
    // If a crash undid this after the receipts had gone, the rows would become
    // events again.
    ASSIGN_OR_RETURN(const db::Result gone,
                     Watch(db_->Transact(
                         [&](db::Transaction& tx) {
                           return tx.Run({name.c_str(), table_->let_go.c_str()},
                                         params);
                         },
                         {.durable = true, .lock_timeout = kRowLockTimeout})));
    return gone.Get<int64_t>(0);
  }

  absl::StatusOr<int64_t> Count() override {
    RETURN_IF_ERROR(Describe());
    ASSIGN_OR_RETURN(const db::Result count, Poll("count", table_->count, {}));
    return count.Get<int64_t>(0);
  }

 private:
  absl::Status Describe() {
    if (table_) return absl::OkStatus();
    ASSIGN_OR_RETURN(
        const auto rows,
        db_->Query(sql::TableDescribe{.table = QuoteTable(layout_, '"')}));
    if (!rows.empty() && rows[0].hides_rows)
      return absl::FailedPreconditionError(
          "row security may hide rows from this role; give it a policy with "
          "USING (true)");
    ASSIGN_OR_RETURN(Columns columns,
                     Resolve(layout_, rows.Map([](const auto& row) {
                       return Column{std::string(row.name), KindOf(row),
                                     row.nullable, row.is_unique};
                     })));
    table_.emplace(layout_, std::move(columns));
    return absl::OkStatus();
  }

  // A connection keeps statements by name, so the name must change if the table
  // does.
  std::string NameOf(std::string_view statement) const {
    return fmt::format("{}_{:x}", statement,
                       std::hash<std::string>()(table_->read + table_->let_go));
  }

  absl::StatusOr<db::Result> Poll(std::string_view statement,
                                  const std::string& sql,
                                  const db::Params& params) {
    return Watch(db_->Poll({NameOf(statement).c_str(), sql.c_str()}, params));
  }

  // An error may mean that the table has changed.
  absl::StatusOr<db::Result> Watch(absl::StatusOr<db::Result> result) {
    if (!result.ok()) table_.reset();
    return result;
  }

  const sources::Layout layout_;
  const std::unique_ptr<db::Database> db_;
  std::optional<PostgresTable> table_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Source>> OpenPostgres(
    const sources::Config& config, absl::Duration timeout) {
  ASSIGN_OR_RETURN(std::unique_ptr<db::Database> db,
                   db::Database::Open(db::Database::Options{
                       .url = config.url, .timeout = timeout}));
  return std::make_unique<Postgres>(config.layout, std::move(db));
}

}  // namespace postern::dialects
