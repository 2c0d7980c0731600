#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/db/params.h"
#include "libs/common/platform/db/pool.h"
#include "libs/common/platform/db/rows.h"
#include "libs/common/platform/db/statement.h"
#include "libs/common/platform/db/transaction.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/platform/status.h"

namespace postern::db {

struct TransactionOptions {
  // False lets a database crash undo the commit, which then need not wait for
  // the disk, and lets a lost connection repeat the statements. True makes it
  // wait even where `synchronous_commit` is off.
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

  // Query, for a statement that only reads and is polled.
  // Where it can, it needs no transaction.
  template <typename Sql>
  absl::StatusOr<Rows<typename Sql::Row>> Poll(const Sql& sql) {
    ASSIGN_OR_RETURN(const Result result,
                     Poll(Sql::kStatement, Transaction::ParamsOf(sql)));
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
  void NoteFailure(Connection& connection);

  const Options options_;
  const std::string conninfo_;
  // The PostgreSQL settings that every statement relies on.
  const Config preamble_;
  Pool pool_;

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
