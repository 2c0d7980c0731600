#include "services/relay/drain.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "libs/common/platform/db/locking.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/sources/intake.h"

namespace postern::relay {
namespace {

constexpr int kMostRows = 1'000;

// A host's open transaction may hold a row's idempotency key. The wait for it
// is spent without a connection.
constexpr absl::Duration kIntakeLockTimeout = absl::Milliseconds(50);

constexpr absl::Duration kLongestInterval = absl::Seconds(3);

// A relay that dies stops all of a source, so a lease is only long enough to
// outlast one slow read.
absl::Duration LeaseLength(const settings::Settings& settings) {
  return std::min(settings.reclaim_after,
                  settings.database_timeout + 2 * kLongestInterval);
}

// This is how often the lease is renewed, or tried for.
auto Interval(const settings::Settings& settings) {
  return absl::ToChronoMicroseconds(
      std::min(settings.reclaim_after / 3, kLongestInterval));
}

prometheus::Counter& Rows(const std::string& source, const char* outcome) {
  return metrics::Counter("postern_source_rows_total",
                          "Rows that the relay took from a source.",
                          {{"source", source}, {"outcome", outcome}});
}

}  // namespace

Drain::Drain(db::Database& db, const settings::Settings& settings,
             sources::Config config, std::unique_ptr<dialects::Source> source,
             std::function<void()> on_stored)
    : db_(db),
      settings_(settings),
      config_(std::move(config)),
      source_(std::move(source)),
      on_stored_(std::move(on_stored)),
      stored_(Rows(config_.name, "stored")),
      repeated_(Rows(config_.name, "repeated")),
      dead_lettered_(Rows(config_.name, "dead_lettered")),
      lease_(config_, LeaseLength(settings)),
      limit_(kMostRows) {}

Drain::~Drain() {
  if (receipts_) Record(absl::OkStatus(), false).IgnoreError();
}

absl::StatusOr<loop::Progress> Drain::Step() {
  if (!receipts_ && Clock::now() >= due_) RETURN_IF_ERROR(Claim());
  if (!receipts_) return loop::Progress::kIdle;

  absl::StatusOr<loop::Progress> progress = Move();
  if (progress.ok() && Clock::now() < due_) return progress;
  if (report_.oldest_at) {
    if (const auto count = source_->Count(); count.ok())
      report_.backlog = *count;
  }
  // After a failure another relay may do better.
  const absl::Status recorded = Record(progress.status(), progress.ok());
  RETURN_IF_ERROR(progress.status());
  RETURN_IF_ERROR(recorded);
  return progress;
}

absl::Status Drain::Claim() {
  ASSIGN_OR_RETURN(
      receipts_,
      db_.Transact([&](db::Transaction& tx) { return lease_.Claim(tx); },
                   {.durable = false}));
  if (!receipts_) due_ = Clock::now() + Interval(settings_);
  return absl::OkStatus();
}

absl::StatusOr<loop::Progress> Drain::Move() {
  report_.backlog.reset();
  report_.oldest_at.reset();
  ASSIGN_OR_RETURN(const std::vector<sources::Row> rows, source_->Read(limit_));
  std::vector<std::string> receipts;
  size_t bytes = 0;
  for (const sources::Row& row : rows) {
    receipts.push_back(ReceiptOf(row));
    bytes += row[sources::Field::kPayload].size();
    report_.oldest_at =
        std::min(report_.oldest_at.value_or(absl::InfiniteFuture()),
                 WrittenAt(row).value_or(absl::InfiniteFuture()));
  }
  // A database reads up to the limit even when fewer rows fill a batch.
  const bool heavy = bytes >= dialects::kBatchBytes;
  const bool more = heavy || std::ssize(rows) == limit_;
  limit_ =
      heavy ? static_cast<int>(rows.size()) : std::min(2 * limit_, kMostRows);

  if (!rows.empty()) {
    const size_t known = receipts_->size();
    RETURN_IF_ERROR(Store(rows, receipts));
    ASSIGN_OR_RETURN(const int64_t found, source_->LetGo(rows));
    // A host may have changed a row since the read, and then the next one has
    // it.
    if (found < std::ssize(rows) && receipts_->size() > known)
      return loop::Progress::kMore;
    if (found < std::ssize(rows)) {
      return absl::FailedPreconditionError(fmt::format(
          "only {} of {} rows could be deleted or marked; look for a row "
          "security policy, a trigger or another reader",
          found, rows.size()));
    }
  }
  if (more) {
    for (const std::string& receipt : receipts) receipts_->erase(receipt);
    return loop::Progress::kMore;
  }
  // The whole table was read, so any other receipt is of a row that has gone.
  receipts_->clear();
  report_ = {.backlog = 0, .caught_up = true};
  return rows.empty() ? loop::Progress::kIdle : loop::Progress::kDone;
}

absl::Status Drain::Store(std::span<const sources::Row> rows,
                          std::span<const std::string> receipts) {
  sources::Receipts kept = *receipts_;
  std::vector<const sources::Row*> fresh;
  for (size_t i = 0; i < rows.size(); ++i)
    if (kept.insert(receipts[i]).second) fresh.push_back(&rows[i]);

  sources::Intake intake;
  const absl::Status status = db::TransactWhenUnlocked(
      db_, settings_.database_timeout,
      [&](db::Transaction& tx) {
        RETURN_IF_ERROR(lease_.Keep(tx, kept));
        ASSIGN_OR_RETURN(intake, TakeIn(tx, config_, fresh));
        return absl::OkStatus();
      },
      {.durable = true, .lock_timeout = kIntakeLockTimeout});
  // It may have committed, so only the database knows which receipts there are.
  if (!status.ok()) {
    receipts_.reset();
    return Annotate("storing its rows", status);
  }
  receipts_ = std::move(kept);
  on_stored_();

  for (const outbox::Refusal& letter : intake.dead_letters)
    spdlog::critical("{} is dead-lettered: {}", letter.id.ToString(),
                     letter.error);
  const auto dead = static_cast<double>(intake.dead_letters.size());
  stored_.Increment(intake.stored);
  dead_lettered_.Increment(dead);
  repeated_.Increment(static_cast<double>(fresh.size() - intake.stored) - dead);
  return absl::OkStatus();
}

absl::Status Drain::Record(const absl::Status& outcome, bool renew) {
  report_.error = Printable(Message(outcome), 1000);
  const absl::Status status = db_.Transact(
      [&](db::Transaction& tx) {
        if (receipts_) RETURN_IF_ERROR(lease_.Keep(tx, *receipts_));
        return lease_.Record(tx, report_, renew);
      },
      {.durable = false});
  report_ = {};
  due_ = Clock::now();
  if (renew && status.ok()) {
    due_ += Interval(settings_);
  } else {
    receipts_.reset();
  }
  return status;
}

}  // namespace postern::relay
