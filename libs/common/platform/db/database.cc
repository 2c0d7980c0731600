#include "libs/common/platform/db/database.h"

#include <utility>
#include <vector>

#include "libs/common/platform/db/connection.h"
#include "libs/common/platform/db/conninfo.h"
#include "libs/common/platform/db/pool.h"

namespace postern::db {
namespace {

std::string Milliseconds(absl::Duration duration) {
  return std::to_string(absl::ToInt64Milliseconds(duration));
}

// The PostgreSQL settings that every statement relies on. `scope` is SESSION or
// LOCAL.
std::string Preamble(std::string_view scope, const Database::Options& options) {
  const absl::Duration timeout = options.timeout;
  std::vector<std::string> settings{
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
  if (!options.schema.empty())
    settings.push_back("search_path = \"" + options.schema + "\", pg_temp");
  std::string script;
  for (const std::string& setting : settings)
    script += fmt::format("SET {} {};", scope, setting);
  // A role may have this one too, from PostgreSQL 17 on.
  return script + fmt::format(
                      "SELECT set_config('transaction_timeout', '0', {}) WHERE "
                      "current_setting('transaction_timeout', true) <> '0';",
                      scope == "LOCAL");
}

}  // namespace

// The extra second lets a live server report its own timeout first.
Transaction::Transaction(Connection& connection, absl::Duration timeout)
    : connection_(connection), timeout_(timeout + absl::Seconds(1)) {}

absl::StatusOr<Result> Transaction::Script(const std::string& sql) {
  return connection_.Script(sql, timeout_);
}

absl::StatusOr<Result> Transaction::Run(const Statement& statement,
                                        const Params& params) {
  return connection_.Run(statement, params, timeout_);
}

absl::StatusOr<std::unique_ptr<Database>> Database::Open(Options options) {
  ASSIGN_OR_RETURN(std::string conninfo,
                   CompleteConninfo(options.url, options.timeout));
  return std::unique_ptr<Database>(
      new Database(std::move(options), std::move(conninfo)));
}

absl::StatusOr<std::unique_ptr<Database>> Database::Open(
    const settings::Settings& settings) {
  return Annotate("database_url",
                  Open(Options{.url = settings.database_url,
                               .schema = settings.schema,
                               .pool_size = settings.database_pool_size,
                               .timeout = settings.database_timeout}));
}

Database::Database(Options options, std::string conninfo)
    : options_(std::move(options)),
      conninfo_(std::move(conninfo)),
      pool_(std::make_unique<Pool>(options_.pool_size,
                                   [this] { return Connect(); })) {}

Database::~Database() = default;

absl::StatusOr<std::unique_ptr<Connection>> Database::Connect() {
  auto opened = Connection::Open(conninfo_, options_.timeout);
  if (!opened.ok()) {
    const std::lock_guard lock(mutex_);
    unreachable_at_ = std::chrono::steady_clock::now();
  }
  ASSIGN_OR_RETURN(std::unique_ptr<Connection> connection, std::move(opened));
  if (connection->direct()) {
    RETURN_IF_ERROR(
        connection->Script(Preamble("SESSION", options_), options_.timeout)
            .status());
  }
  RETURN_IF_ERROR(EndAbandoned(*connection));
  return connection;
}

// A commit that waits for a synchronous standby heeds no timeout, and does not
// notice that its client has gone. Such processes would pile up until the
// server refused the host's own connections.
absl::Status Database::EndAbandoned(Connection& connection) {
  static constexpr Statement kTerminate{"terminate", R"(
    SELECT pg_terminate_backend(pid) FROM pg_stat_get_activity(NULL)
    WHERE (pid, xact_start) IN (SELECT * FROM unnest($1::bigint[], $2::timestamptz[])))"};
  std::unique_lock lock(mutex_);
  const std::vector<Abandoned> abandoned = std::exchange(abandoned_, {});
  lock.unlock();
  if (abandoned.empty()) return absl::OkStatus();

  Params params;
  Array<int64_t>(abandoned, &Abandoned::backend).AddTo(params);
  Array<absl::Time>(abandoned, &Abandoned::began).AddTo(params);
  absl::Status status =
      connection.Run(kTerminate, params, options_.timeout).status();
  // A role that may not end them can still work.
  if (!connection.broken()) return absl::OkStatus();
  lock.lock();
  abandoned_.insert(abandoned_.end(), abandoned.begin(), abandoned.end());
  return status;
}

absl::Status Database::Begin(Transaction& tx,
                             const TransactionOptions& options) const {
  std::string script = "BEGIN ISOLATION LEVEL READ COMMITTED;";
  if (!tx.connection_.direct()) script += Preamble("LOCAL", options_);
  if (options.durable == false) script += "SET LOCAL synchronous_commit = off;";
  if (options.durable == true) {
    script +=
        "SELECT set_config('synchronous_commit', 'local', true) WHERE "
        "current_setting('synchronous_commit') = 'off';";
  }
  if (options.lock_timeout)
    script +=
        "SET LOCAL lock_timeout = " + Milliseconds(*options.lock_timeout) + ";";
  if (options.statement_timeout) {
    script += "SET LOCAL statement_timeout = " +
              Milliseconds(*options.statement_timeout) + ";";
  }
  ASSIGN_OR_RETURN(const Result begun,
                   Transaction(tx.connection_, options_.timeout)
                       .Script(script + "SELECT now(), pg_backend_pid()"));
  tx.now_ = begun.Get<absl::Time>(0);
  tx.backend_ = begun.Get<int>(1);
  return absl::OkStatus();
}

absl::Status Database::Run(
    const std::function<absl::Status(Transaction&)>& body,
    const TransactionOptions& options) {
  for (bool first_try = true;; first_try = false) {
    ASSIGN_OR_RETURN(const Pool::Slot slot, pool_->Acquire(options_.timeout));
    Connection& connection = slot.connection();
    Transaction tx(connection,
                   options.statement_timeout.value_or(options_.timeout));
    absl::Status status = Begin(tx, options);
    // A connection that died while idle is no reason to fail.
    if (connection.broken() && !slot.fresh() && first_try) continue;

    if (status.ok()) status = body(tx);
    // After an error that `body` ignored, COMMIT would roll back and call that
    // success.
    if (status.ok() && connection.InFailedTransaction())
      status = absl::InternalError("database: the transaction was aborted");
    if (status.ok()) status = tx.Script("COMMIT").status();
    if (status.ok()) return status;
    if (!connection.broken()) tx.Script("ROLLBACK").IgnoreError();
    NoteFailure(tx);
    return status;
  }
}

void Database::NoteFailure(const Transaction& tx) {
  const std::lock_guard lock(mutex_);
  if (tx.connection_.broken() && tx.backend_ != 0)
    abandoned_.push_back({tx.backend_, tx.now_});
  if (std::string fault = tx.connection_.TakeFault(); !fault.empty())
    fault_ = std::move(fault);
}

bool Database::WasUnreachable(absl::Duration within) {
  const std::lock_guard lock(mutex_);
  return unreachable_at_ && absl::FromChrono(std::chrono::steady_clock::now() -
                                             *unreachable_at_) < within;
}

std::string Database::TakeFault() {
  const std::lock_guard lock(mutex_);
  return std::exchange(fault_, {});
}

absl::StatusOr<Result> Database::Poll(const Statement& statement,
                                      const Params& params) {
  {
    ASSIGN_OR_RETURN(const Pool::Slot slot, pool_->Acquire(options_.timeout));
    if (slot.connection().direct()) {
      Transaction session(slot.connection(), options_.timeout);
      absl::StatusOr<Result> result = session.Run(statement, params);
      if (!result.ok()) NoteFailure(session);
      if (!slot.connection().broken() || slot.fresh()) return result;
    }
  }
  return Transact([&](Transaction& tx) { return tx.Run(statement, params); });
}

absl::Status Database::Maintain(const std::string& command,
                                absl::Duration timeout) {
  ASSIGN_OR_RETURN(const Pool::Slot slot, pool_->Acquire(options_.timeout));
  Transaction session(slot.connection(), timeout);
  // Behind a pooler the role's own timeouts must stay, since others will use
  // the session.
  if (!slot.connection().direct()) return session.Script(command).status();

  RETURN_IF_ERROR(session
                      .Script("SET lock_timeout = 0; SET statement_timeout = " +
                              Milliseconds(timeout))
                      .status());
  absl::Status status = session.Script(command).status();
  if (!slot.connection().broken())
    status.Update(session.Script(Preamble("SESSION", options_)).status());
  return status;
}

}  // namespace postern::db
