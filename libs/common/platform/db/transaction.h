#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "libs/common/platform/db/connection.h"
#include "libs/common/platform/db/params.h"
#include "libs/common/platform/db/pool.h"
#include "libs/common/platform/db/rows.h"
#include "libs/common/platform/db/statement.h"
#include "libs/common/platform/status.h"

namespace postern::db {

// PostgreSQL's settings, as names and values.
using Config = std::vector<std::pair<std::string, std::string>>;

// Applies settings to the open transaction if `local`, and else to the session.
// It passes over those that the server is too old to know. Its answer is the
// transaction's start and the server's process id.
Step Configure(const Config& config, bool local);

// A result that has been asked for. Calling it waits for the result, unless
// that has come already. It may be called after its transaction has ended.
template <typename T>
using Later = std::function<absl::StatusOr<T>()>;

// One READ COMMITTED transaction, in which names resolve in Postern's schema.
//
// Statements run in the order given. Those of Defer and Ask, and the BEGIN,
// wait to share a round trip with the next one whose result is needed, or with
// the COMMIT. Once a statement fails, every later call gives that error.
//
// UNAVAILABLE and ABORTED mean that the database was unreachable, busy or
// wrongly set up, and that the same work may succeed later. INTERNAL means that
// it refused the work.
class Transaction {
 public:
  ~Transaction();

  // When it began, by the database's clock. This is SQL's now().
  absl::Time now();

  // Runs one of the structs that the build makes of .sql files.
  template <typename Sql>
  absl::StatusOr<Rows<typename Sql::Row>> Query(const Sql& sql) {
    ASSIGN_OR_RETURN(const Result result, Run(Sql::kStatement, ParamsOf(sql)));
    return Rows<typename Sql::Row>(result);
  }

  // Query, for a statement that returns one column. It cannot be text, which
  // would not outlive the call.
  template <typename Sql,
            typename Value = std::remove_reference_t<std::tuple_element_t<
                0, decltype(typename Sql::Row().Fields())>>>
  absl::StatusOr<std::vector<Value>> QueryColumn(const Sql& sql) {
    static_assert(Sql::kColumns.size() == 1 &&
                  !std::same_as<Value, std::string_view>);
    ASSIGN_OR_RETURN(const Result result, Run(Sql::kStatement, ParamsOf(sql)));
    std::vector<Value> values;
    values.reserve(result.cells.size());
    for (size_t i = 0; i < result.cells.size(); ++i)
      values.push_back(result.Get<Value>(i));
    return values;
  }

  // QueryColumn, for a statement that always returns one row.
  template <typename Sql>
  auto QueryValue(const Sql& sql) -> absl::StatusOr<
      typename decltype(QueryColumn(sql))::value_type::value_type> {
    ASSIGN_OR_RETURN(const auto values, QueryColumn(sql));
    return values.at(0);
  }

  template <typename Sql>
  absl::Status Execute(const Sql& sql) {
    return Run(Sql::kStatement, ParamsOf(sql)).status();
  }

  // Execute, without a round trip of its own.
  template <typename Sql>
  void Defer(const Sql& sql) {
    waiting_.push_back({Sql::kStatement, ParamsOf(sql)});
  }

  // Query, without a round trip of its own. `convert` makes the result of the
  // rows.
  template <typename Sql, typename Convert = std::identity,
            typename T = std::remove_cvref_t<
                std::invoke_result_t<Convert, Rows<typename Sql::Row>>>>
  Later<T> Ask(const Sql& sql, Convert convert = {}) {
    Defer(sql);
    return [this, answer = waiting_.back().answer,
            convert = std::move(convert)]() -> absl::StatusOr<T> {
      if (!answer->has_value()) RETURN_IF_ERROR(Flush());
      RETURN_IF_ERROR((*answer)->status());
      return convert(Rows<typename Sql::Row>(***answer));
    };
  }

  absl::StatusOr<Result> Run(const Statement& statement, Params params);

  // Runs any number of statements that take no parameters.
  absl::StatusOr<Result> Script(const std::string& sql);

  // Runs the statements that are waiting.
  absl::Status Flush();

  // Runs `body` under a savepoint. If it fails, its work is undone and the
  // transaction can go on. If not, `lock_timeout` holds for the rest of it.
  absl::Status Try(absl::Duration lock_timeout,
                   const std::function<absl::Status()>& body);

 private:
  friend class Database;

  // A connection through a pooler is given `preamble` first, and then any is
  // given `config`.
  Transaction(Pool& pool, const Config& preamble, Config config,
              absl::Duration timeout);

  static Params ParamsOf(const auto& sql) {
    Params params;
    std::apply([&](const auto&... fields) { (fields.AddTo(params), ...); },
               sql.Fields());
    return params;
  }

  absl::Status Acquire();
  absl::Status Begin(const std::vector<Step>& steps);
  absl::Status Commit();
  void RollBack();

  Pool& pool_;
  const Config& preamble_;
  const Config config_;
  absl::Duration timeout_;
  std::optional<Pool::Slot> slot_;
  std::vector<Step> waiting_;
  absl::Status failure_;
  absl::Time now_;
  // The server's process. It is zero until the transaction has begun.
  int backend_ = 0;
};

}  // namespace postern::db
