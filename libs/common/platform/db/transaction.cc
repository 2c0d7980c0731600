#include "libs/common/platform/db/transaction.h"

#include <fmt/format.h>

#include <utility>

namespace postern::db {
namespace {

constexpr Statement kBegin{"begin", "BEGIN ISOLATION LEVEL READ COMMITTED"};
constexpr Statement kCommit{"commit", "COMMIT"};
constexpr Statement kConfigure{"configure", R"(
  SELECT now(), pg_backend_pid(), count(set_config(name, value, $3::boolean))
  FROM unnest($1::text[], $2::text[]) AS config(name, value)
  WHERE current_setting(name, true) IS NOT NULL)"};

void FailUnanswered(const std::vector<Step>& steps, const absl::Status& why) {
  for (const Step& step : steps) {
    if (!step.answer->has_value()) *step.answer = why;
  }
}

}  // namespace

Step Configure(const Config& config, bool local) {
  Step step{kConfigure};
  Array<std::string_view>(config, &Config::value_type::first)
      .AddTo(step.params);
  Array<std::string_view>(config, &Config::value_type::second)
      .AddTo(step.params);
  Value<bool>(local).AddTo(step.params);
  return step;
}

Transaction::Transaction(Pool& pool, const Config& preamble, Config config,
                         absl::Duration timeout)
    : pool_(pool),
      preamble_(preamble),
      config_(std::move(config)),
      timeout_(timeout) {}

Transaction::~Transaction() {
  FailUnanswered(waiting_, absl::CancelledError("database: rolled back"));
}

absl::Time Transaction::now() {
  // An error is not lost, since the next statement or the commit repeats it.
  if (backend_ == 0) Flush().IgnoreError();
  return now_;
}

absl::StatusOr<Result> Transaction::Run(const Statement& statement,
                                        Params params) {
  waiting_.push_back({statement, std::move(params)});
  const auto answer = waiting_.back().answer;
  RETURN_IF_ERROR(Flush());
  return std::move(*answer).value();
}

absl::StatusOr<Result> Transaction::Script(const std::string& sql) {
  RETURN_IF_ERROR(Flush());
  auto result = slot_->connection().Script(sql, timeout_ + kGrace);
  failure_ = result.status();
  return result;
}

absl::Status Transaction::Flush() {
  const std::vector<Step> steps = std::exchange(waiting_, {});
  if (failure_.ok()) {
    failure_ = backend_ == 0
                   ? Begin(steps)
                   : slot_->connection().Run(steps, timeout_ + kGrace);
  }
  if (!failure_.ok()) FailUnanswered(steps, failure_);
  return failure_;
}

absl::Status Transaction::Try(absl::Duration lock_timeout,
                              const std::function<absl::Status()>& body) {
  RETURN_IF_ERROR(
      Script(fmt::format("SAVEPOINT try; SET LOCAL lock_timeout = {}",
                         absl::ToInt64Milliseconds(lock_timeout)))
          .status());
  absl::Status status = body();
  status.Update(Flush());
  if (absl::IsUnavailable(status)) return status;
  failure_ = absl::OkStatus();
  RETURN_IF_ERROR(
      Script(status.ok() ? "RELEASE try" : "ROLLBACK TO try; RELEASE try")
          .status());
  return status;
}

absl::Status Transaction::Acquire() {
  slot_.reset();
  ASSIGN_OR_RETURN(Pool::Slot slot, pool_.Acquire(timeout_));
  slot_.emplace(std::move(slot));
  return absl::OkStatus();
}

// Begins the transaction and runs its first steps, in one round trip.
absl::Status Transaction::Begin(const std::vector<Step>& steps) {
  for (bool first_try = true;; first_try = false) {
    Connection& connection = slot_->connection();
    Config config = connection.direct() ? Config() : preamble_;
    config.insert(config.end(), config_.begin(), config_.end());
    std::vector<Step> all{{kBegin}, Configure(config, true)};
    all.insert(all.end(), steps.begin(), steps.end());
    absl::Status status = connection.Run(all, timeout_ + kGrace);

    if (const auto& begun = *all[1].answer; begun && begun->ok()) {
      now_ = (*begun)->Get<absl::Time>(0);
      backend_ = (*begun)->Get<int>(1);
      return status;
    }
    // A connection that died while idle is no reason to fail.
    if (!connection.broken() || slot_->fresh() || !first_try) return status;
    RETURN_IF_ERROR(Acquire());
  }
}

absl::Status Transaction::Commit() { return Run(kCommit, {}).status(); }

void Transaction::RollBack() {
  if (slot_ && slot_->connection().InTransaction())
    slot_->connection().Script("ROLLBACK", timeout_ + kGrace).IgnoreError();
}

}  // namespace postern::db
