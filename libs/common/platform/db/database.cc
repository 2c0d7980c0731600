#include "libs/common/platform/db/database.h"

#include <utility>
#include <vector>

#include "libs/common/platform/db/connection.h"
#include "libs/common/platform/db/pool.h"
#include "libs/common/platform/db/watchdog.h"

namespace postern::db {
namespace {

std::string Milliseconds(absl::Duration duration) {
  return std::to_string(absl::ToInt64Milliseconds(duration));
}

// The PostgreSQL settings that every statement relies on. `scope` is SESSION or
// LOCAL.
std::string Preamble(std::string_view scope, const std::string& schema,
                     absl::Duration timeout) {
  const std::vector<std::string> settings{
      fmt::format("search_path = \"{}\", pg_temp", schema),
      "statement_timeout = " + Milliseconds(timeout),
      "lock_timeout = " + Milliseconds(timeout),
      // A frozen replica loses its locks before those who wait for them give
      // up.
      "idle_in_transaction_session_timeout = " + Milliseconds(timeout / 2),
      "timezone = UTC",
      "datestyle = ISO",
      "bytea_output = hex",
      "client_min_messages = error",
      // The queue tables swing between empty and huge, so their statistics
      // mislead the planner. Statements are written to use indexes, and these
      // settings keep the planner from choosing otherwise.
      "enable_seqscan = off",
      "enable_bitmapscan = off",
      "enable_hashjoin = off",
      "enable_mergejoin = off",
      "max_parallel_workers_per_gather = 0",
      "jit = off",
      "plan_cache_mode = force_generic_plan",
  };
  std::string script;
  for (const std::string& setting : settings)
    script += fmt::format("SET {} {};", scope, setting);
  return script;
}

}  // namespace

// The extra second lets a live server report its own timeout first.
Transaction::Transaction(Connection& connection, Watchdog& watchdog,
                         absl::Duration timeout)
    : connection_(connection),
      watchdog_(watchdog),
      timeout_(timeout + absl::Seconds(1)) {}

absl::StatusOr<Result> Transaction::Script(const std::string& sql) {
  return watchdog_.Guard(connection_.socket(), timeout_,
                         [&] { return connection_.Script(sql); });
}

absl::StatusOr<Result> Transaction::Run(const Statement& statement,
                                        const Params& params) {
  return watchdog_.Guard(connection_.socket(), timeout_,
                         [&] { return connection_.Run(statement, params); });
}

absl::StatusOr<std::unique_ptr<Database>> Database::Open(
    const settings::Settings& settings) {
  ASSIGN_OR_RETURN(
      std::string conninfo,
      CompleteConninfo(settings.database_url, settings.database_timeout));
  return std::unique_ptr<Database>(new Database(settings, std::move(conninfo)));
}

Database::Database(const settings::Settings& settings, std::string conninfo)
    : conninfo_(std::move(conninfo)),
      schema_(settings.schema),
      timeout_(settings.database_timeout),
      watchdog_(std::make_unique<Watchdog>()),
      pool_(std::make_unique<Pool>(settings.database_pool_size)) {}

Database::~Database() = default;

absl::Status Database::Connect(std::unique_ptr<Connection>& connection) {
  connection.reset();
  ASSIGN_OR_RETURN(std::unique_ptr<Connection> fresh,
                   Connection::Open(conninfo_));
  RETURN_IF_ERROR(watchdog_->Guard(fresh->socket(), timeout_, [&] {
    RETURN_IF_ERROR(fresh->Introduce());
    if (!fresh->direct()) return absl::OkStatus();
    return fresh->Script(Preamble("SESSION", schema_, timeout_)).status();
  }));
  connection = std::move(fresh);
  return absl::OkStatus();
}

absl::StatusOr<absl::Time> Database::Begin(Connection& connection,
                                           const TransactionOptions& options) {
  std::string script = "BEGIN ISOLATION LEVEL READ COMMITTED;";
  if (!connection.direct()) script += Preamble("LOCAL", schema_, timeout_);
  if (!options.durable) script += "SET LOCAL synchronous_commit = off;";
  if (options.lock_timeout)
    script +=
        "SET LOCAL lock_timeout = " + Milliseconds(*options.lock_timeout) + ";";
  if (options.statement_timeout) {
    script += "SET LOCAL statement_timeout = " +
              Milliseconds(*options.statement_timeout) + ";";
  }
  ASSIGN_OR_RETURN(const Result now,
                   Transaction(connection, *watchdog_, timeout_)
                       .Script(script + "SELECT now()"));
  return now.Get<absl::Time>(0);
}

absl::Status Database::Run(
    const std::function<absl::Status(Transaction&)>& body,
    const TransactionOptions& options) {
  ASSIGN_OR_RETURN(Pool::Slot slot, pool_->Acquire(timeout_));
  absl::StatusOr<absl::Time> began;
  if (slot.connection != nullptr) began = Begin(*slot.connection, options);
  // A connection that died while idle is no reason to fail.
  if (!began.ok()) {
    RETURN_IF_ERROR(Connect(slot.connection));
    began = Begin(*slot.connection, options);
  }

  Transaction tx(*slot.connection, *watchdog_,
                 options.statement_timeout.value_or(timeout_));
  absl::Status status = began.status();
  if (status.ok()) {
    tx.now_ = *began;
    status = body(tx);
  }
  // After an error that `body` ignored, COMMIT alone would roll back and call
  // that success. The SELECT fails instead.
  if (status.ok()) status = tx.Script("SELECT; COMMIT").status();
  if (!status.ok() && !slot.connection->broken())
    tx.Script("ROLLBACK").IgnoreError();
  return status;
}

absl::StatusOr<Result> Database::Poll(const Statement& statement) {
  {
    ASSIGN_OR_RETURN(const Pool::Slot slot, pool_->Acquire(timeout_));
    if (slot.connection != nullptr && slot.connection->direct()) {
      auto result = Transaction(*slot.connection, *watchdog_, timeout_)
                        .Run(statement, {});
      if (result.ok()) return result;
    }
  }
  return Transact([&](Transaction& tx) { return tx.Run(statement, {}); });
}

absl::Status Database::Maintain(const std::string& command,
                                absl::Duration timeout) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Connection> connection,
                   Connection::Open(conninfo_));
  Transaction session(*connection, *watchdog_, timeout);
  RETURN_IF_ERROR(watchdog_->Guard(connection->socket(), timeout_,
                                   [&] { return connection->Introduce(); }));
  // The role may have timeouts of its own. Behind a pooler they must stay,
  // since others will use the session.
  if (connection->direct())
    RETURN_IF_ERROR(
        session.Script("SET statement_timeout = 0; SET lock_timeout = 0")
            .status());
  return session.Script(command).status();
}

}  // namespace postern::db
