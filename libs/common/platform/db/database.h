#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <chrono>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "libs/common/platform/db/params.h"
#include "libs/common/platform/db/rows.h"
#include "libs/common/platform/db/statement.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/platform/status.h"

namespace postern::db {

class Connection;
class Pool;

// One open READ COMMITTED transaction, in which names resolve in Postern's
// schema. After a statement fails it can only roll back.
//
// UNAVAILABLE and ABORTED mean that the database was unreachable, busy or
// wrongly set up, and that the same work may succeed later. INTERNAL means that
// it refused the work.
class Transaction {
 public:
  // When it began, by the database's clock. This is SQL's now().
  absl::Time now() const { return now_; }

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

  absl::StatusOr<Result> Run(const Statement& statement, const Params& params);

  // Runs any number of statements that take no parameters.
  absl::StatusOr<Result> Script(const std::string& sql);

 private:
  friend class Database;
  Transaction(Connection& connection, absl::Duration timeout);

  static Params ParamsOf(const auto& sql) {
    Params params;
    std::apply([&](const auto&... fields) { (fields.AddTo(params), ...); },
               sql.Fields());
    return params;
  }

  Connection& connection_;
  const absl::Duration timeout_;
  absl::Time now_;
  int backend_ = 0;
};

struct TransactionOptions {
  // False lets a database crash undo the commit, which then need not wait for
  // the disk. True makes it wait even where `synchronous_commit` is off.
  std::optional<bool> durable;
  // Each defaults to `database_timeout`.
  std::optional<absl::Duration> lock_timeout;
  std::optional<absl::Duration> statement_timeout;
};

// What to do about a lock that another transaction holds.
enum class IfLocked : uint8_t { kWait, kSkip };

// A pool of connections to one schema. It connects on demand, replaces
// connections that fail, and bounds every wait. Thread-safe.
class Database {
 public:
  struct Options {
    std::string url;
    // If this is empty, names resolve as they do for the role.
    std::string schema;
    int pool_size = 1;
    absl::Duration timeout;
  };

  static absl::StatusOr<std::unique_ptr<Database>> Open(Options options);
  // Reads `database_url`, `schema`, `database_pool_size` and
  // `database_timeout`. Fails only if the URL is malformed.
  static absl::StatusOr<std::unique_ptr<Database>> Open(
      const settings::Settings& settings);
  ~Database();

  // Runs `body`, which takes a Transaction& and returns a Status or StatusOr,
  // and commits if that is OK. If the commit itself fails, it may or may not
  // have happened.
  template <typename Body,
            typename Outcome = std::invoke_result_t<Body, Transaction&>>
  Outcome Transact(const Body& body, const TransactionOptions& options = {}) {
    if constexpr (std::is_same_v<Outcome, absl::Status>) {
      return Run(body, options);
    } else {
      Outcome outcome;
      RETURN_IF_ERROR(
          Run([&](Transaction& tx) { return (outcome = body(tx)).status(); },
              options));
      return outcome;
    }
  }

  // These two run one statement in a transaction of its own.
  auto Query(const auto& sql) {
    return Transact([&](Transaction& tx) { return tx.Query(sql); });
  }
  absl::Status Execute(const auto& sql) {
    return Transact([&](Transaction& tx) { return tx.Execute(sql); });
  }

  // Query, for a statement that has no parameters, only reads and is polled.
  // Where it can, it saves the two round trips that begin and end a
  // transaction.
  template <typename Sql>
  absl::StatusOr<Rows<typename Sql::Row>> Poll() {
    ASSIGN_OR_RETURN(const Result result, Poll(Sql::kStatement, {}));
    return Rows<typename Sql::Row>(result);
  }
  absl::StatusOr<Result> Poll(const Statement& statement, const Params& params);

  // Runs a command, such as VACUUM, that cannot be in a transaction. Names in
  // it need their schema.
  absl::Status Maintain(const std::string& command, absl::Duration timeout);

  // Returns and forgets the last error that only an operator can mend, such as
  // a revoked right. It is empty if there has been none.
  std::string TakeFault();

  // Whether a try to connect has failed within this long.
  bool WasUnreachable(absl::Duration within);

  const std::string& schema() const { return options_.schema; }

 private:
  // A transaction whose connection was lost, by its process and its start.
  struct Abandoned {
    int backend;
    absl::Time began;
  };

  Database(Options options, std::string conninfo);

  absl::Status Run(const std::function<absl::Status(Transaction&)>& body,
                   const TransactionOptions& options);
  absl::StatusOr<std::unique_ptr<Connection>> Connect();
  absl::Status EndAbandoned(Connection& connection);
  absl::Status Begin(Transaction& tx, const TransactionOptions& options) const;
  void NoteFailure(const Transaction& tx);

  const Options options_;
  const std::string conninfo_;
  const std::unique_ptr<Pool> pool_;

  std::mutex mutex_;
  std::vector<Abandoned> abandoned_;
  std::string fault_;
  std::optional<std::chrono::steady_clock::time_point> unreachable_at_;
};

// Whether a database error came from the database being unreachable or busy, so
// that the same work may succeed later.
inline bool IsTransient(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsAborted(status);
}

}  // namespace postern::db
