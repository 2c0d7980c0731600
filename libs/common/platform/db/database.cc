#include "libs/common/platform/db/database.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "libs/common/platform/db/connection.h"
#include "libs/common/platform/db/conninfo.h"

namespace postern::db {
namespace {

std::string Milliseconds(absl::Duration duration) {
  return std::to_string(absl::ToInt64Milliseconds(duration));
}

Config Preamble(const Database::Options& options) {
  const absl::Duration timeout = options.timeout;
  Config config{
      {"statement_timeout", Milliseconds(timeout)},
      {"lock_timeout", Milliseconds(timeout)},
      // A frozen replica loses its locks before those who wait for them give
      // up.
      {"idle_in_transaction_session_timeout", Milliseconds(timeout / 2)},
      {"transaction_timeout", "0"},
      {"timezone", "UTC"},
      {"datestyle", "ISO"},
      {"bytea_output", "hex"},
      {"client_min_messages", "error"},
      // The queue tables swing between empty and huge, so their statistics
      // mislead the planner. Statements are written to use indexes, and these
      // settings keep the planner from choosing otherwise.
      {"enable_seqscan", "off"},
      {"enable_bitmapscan", "off"},
      {"enable_hashjoin", "off"},
      {"enable_mergejoin", "off"},
      {"max_parallel_workers_per_gather", "0"},
      {"jit", "off"},
      {"plan_cache_mode", "force_generic_plan"},
  };
  if (!options.schema.empty())
    config.emplace_back("search_path", "\"" + options.schema + "\", pg_temp");
  return config;
}

Config ConfigOf(const TransactionOptions& options) {
  Config config;
  if (options.durable == false)
    config.emplace_back("synchronous_commit", "off");
  if (options.lock_timeout)
    config.emplace_back("lock_timeout", Milliseconds(*options.lock_timeout));
  if (options.statement_timeout) {
    config.emplace_back("statement_timeout",
                        Milliseconds(*options.statement_timeout));
  }
  return config;
}

}  // namespace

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
      preamble_(Preamble(options_)),
      pool_(options_.pool_size, [this] { return Connect(); }) {}

absl::StatusOr<std::unique_ptr<Connection>> Database::Connect() {
  auto opened = Connection::Open(conninfo_, options_.timeout);
  if (!opened.ok()) {
    const std::lock_guard lock(mutex_);
    unreachable_at_ = std::chrono::steady_clock::now();
  }
  ASSIGN_OR_RETURN(std::unique_ptr<Connection> connection, std::move(opened));
  if (connection->direct()) {
    // With these, the server lets go of a replica that is cut off, even in the
    // middle of a pipeline.
    const int64_t seconds =
        std::clamp<int64_t>(absl::ToInt64Seconds(options_.timeout / 4), 1, 60);
    Config config = preamble_;
    config.insert(config.end(),
                  {{"tcp_keepalives_idle", std::to_string(seconds)},
                   {"tcp_keepalives_interval", std::to_string(seconds)},
                   {"tcp_keepalives_count", "2"},
                   {"tcp_user_timeout", std::to_string(3'000 * seconds)}});
    RETURN_IF_ERROR(
        connection->Run(Configure(config, false), options_.timeout).status());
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
      connection.Run(Step{kTerminate, params}, options_.timeout).status();
  // A role that may not end them can still work.
  if (!connection.broken()) return absl::OkStatus();
  lock.lock();
  abandoned_.insert(abandoned_.end(), abandoned.begin(), abandoned.end());
  return status;
}

absl::Status Database::Run(
    const std::function<absl::Status(Transaction&)>& body,
    const TransactionOptions& options) {
  static constexpr Statement kWaitForDisk{"wait_for_disk", R"(
    SELECT set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off')"};
  Transaction tx(pool_, preamble_, ConfigOf(options), options_.timeout);
  RETURN_IF_ERROR(tx.Acquire());
  const absl::Status status = [&] {
    if (options.durable == true) tx.waiting_.push_back({kWaitForDisk});
    if (options.statement_timeout) {
      // A server that has gone silent is found out before the long wait.
      RETURN_IF_ERROR(tx.Flush());
      tx.timeout_ = *options.statement_timeout;
    }
    const absl::Status done = body(tx);
    // If it could not begin, `body` may have worked with a wrong time.
    if (tx.backend_ == 0) RETURN_IF_ERROR(tx.failure_);
    RETURN_IF_ERROR(done);
    // The first round trip may be repeated, so it must not hold the commit.
    if (tx.backend_ == 0 && options.durable != false)
      RETURN_IF_ERROR(tx.Flush());
    return tx.Commit();
  }();
  if (status.ok() || !tx.slot_) return status;
  tx.RollBack();
  NoteFailure(tx.slot_->connection());
  if (tx.slot_->connection().broken() && tx.backend_ != 0) {
    const std::lock_guard lock(mutex_);
    abandoned_.push_back({tx.backend_, tx.now_});
  }
  return status;
}

void Database::NoteFailure(Connection& connection) {
  const std::lock_guard lock(mutex_);
  if (std::string fault = connection.TakeFault(); !fault.empty())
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
    ASSIGN_OR_RETURN(const Pool::Slot slot, pool_.Acquire(options_.timeout));
    if (slot.connection().direct()) {
      absl::StatusOr<Result> result = slot.connection().Run(
          Step{statement, params}, options_.timeout + kGrace);
      if (!result.ok()) NoteFailure(slot.connection());
      if (!slot.connection().broken() || slot.fresh()) return result;
    }
  }
  return Transact([&](Transaction& tx) { return tx.Run(statement, params); });
}

absl::Status Database::Maintain(const std::string& command,
                                absl::Duration timeout) {
  ASSIGN_OR_RETURN(const Pool::Slot slot, pool_.Acquire(options_.timeout));
  Connection& session = slot.connection();
  // Behind a pooler the role's own timeouts must stay, since others will use
  // the session.
  if (!session.direct())
    return session.Script(command, timeout + kGrace).status();

  const Config patient{{"lock_timeout", "0"},
                       {"statement_timeout", Milliseconds(timeout)}};
  RETURN_IF_ERROR(
      session.Run(Configure(patient, false), options_.timeout).status());
  absl::Status status = session.Script(command, timeout + kGrace).status();
  if (!session.broken()) {
    status.Update(
        session.Run(Configure(preamble_, false), options_.timeout).status());
  }
  return status;
}

}  // namespace postern::db
