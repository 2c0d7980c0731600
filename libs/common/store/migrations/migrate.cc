#include "libs/common/store/migrations/migrate.h"

#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <optional>
#include <string_view>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/migrations/concurrent_index.h"
#include "libs/common/store/migrations/scripts.h"
#include "libs/common/store/migrations/sql.h"

namespace postern::migrations {
namespace {

// A migration that waits for a lock has hosts' transactions waiting behind it,
// so it soon lets go and tries again.
constexpr absl::Duration kLockTimeout = absl::Milliseconds(500);
constexpr int kLockTries = 120;
constexpr absl::Duration kStatementTimeout = absl::Hours(1);
// How often a process looks whether another has finished migrating.
constexpr absl::Duration kPoll = absl::Milliseconds(50);

std::string_view NumberOf(std::string_view name) {
  return name.substr(0, name.find('_'));
}

// Returns how many of `migrations` the schema's table lists, which must be the
// first ones.
absl::StatusOr<size_t> CountRecorded(db::Transaction& tx,
                                     const std::string& schema,
                                     std::span<const Migration> migrations) {
  ASSIGN_OR_RETURN(const auto applied, tx.Query(sql::MigrationList{}));

  const size_t count = std::min(applied.size(), migrations.size());
  for (size_t i = 0; i < count; ++i) {
    const Migration& ours = migrations[i];
    const auto& theirs = applied[i];
    if (NumberOf(theirs.name) > NumberOf(ours.name)) {
      return absl::FailedPreconditionError(
          fmt::format("schema \"{}\" is missing the migration {}, although it "
                      "has the later {}",
                      schema, ours.name, Printable(theirs.name)));
    }
    if (theirs.name != ours.name) {
      return absl::FailedPreconditionError(fmt::format(
          "schema \"{}\" has the migration {}, where this program has {}",
          schema, Printable(theirs.name), ours.name));
    }
    if (!theirs.checksum.empty() && theirs.checksum != ours.checksum) {
      return absl::FailedPreconditionError(fmt::format(
          "the migration {} was edited: schema \"{}\" has it with the checksum "
          "{}, and this program with {}",
          ours.name, schema, Printable(theirs.checksum), ours.checksum));
    }
  }
  return count;
}

// A dump without rows has migrations that its table does not list.
struct Count {
  size_t recorded = 0;
  size_t applied = 0;
};

absl::StatusOr<Count> CountIn(db::Transaction& tx, const std::string& schema,
                              std::span<const Migration> migrations) {
  ASSIGN_OR_RETURN(const auto found,
                   tx.Query(sql::SchemaInspect{.schema = schema}));
  Count count;
  if (found[0].has_table) {
    ASSIGN_OR_RETURN(count.recorded, CountRecorded(tx, schema, migrations));
  }
  count.applied =
      std::clamp<size_t>(found[0].version, count.recorded, migrations.size());
  return count;
}

absl::Status Apply(db::Database& db, db::Transaction& tx,
                   const Migration& migration, size_t number) {
  const std::optional<ConcurrentIndex> index =
      ConcurrentIndex::Parse(migration.sql);
  RETURN_IF_ERROR(index ? index->Build(db, tx)
                        : tx.Script(std::string(migration.sql)).status());
  return tx.Script(RecordScript(migration, number)).status();
}

struct Step {
  // Another process is migrating.
  bool busy = false;
  // Null if none was left.
  const Migration* applied = nullptr;
};

absl::StatusOr<Step> ApplyNext(db::Database& db, db::Transaction& tx,
                               std::span<const Migration> migrations) {
  // Waiting for this lock would hold a snapshot, which a concurrent index build
  // in turn waits for.
  ASSIGN_OR_RETURN(const bool locked,
                   tx.QueryValue(sql::MigrationTryLock{.schema = db.schema()}));
  ASSIGN_OR_RETURN(const Count count, CountIn(tx, db.schema(), migrations));
  if (count.recorded == migrations.size()) return Step();
  if (!locked) return Step{.busy = true};
  if (count.recorded == 0 || count.recorded < count.applied)
    RETURN_IF_ERROR(tx.Script(PrepareScript(db.schema(), migrations)).status());
  if (count.applied == migrations.size()) return Step();
  const Migration& next = migrations[count.applied];
  RETURN_IF_ERROR(Annotate(next.name, Apply(db, tx, next, count.applied + 1)));
  return Step{.applied = &next};
}

absl::Status WaitForOther(absl::Duration& waited) {
  if (waited >= kStatementTimeout)
    return absl::AbortedError(
        "another process has been migrating for an hour; find it in "
        "pg_stat_activity");
  absl::SleepFor(kPoll);
  waited += kPoll;
  if (waited % absl::Seconds(10) == absl::ZeroDuration())
    spdlog::warn("waiting for another process that is migrating this schema");
  return absl::OkStatus();
}

}  // namespace

std::span<const Migration> All() { return sql::kMigrations; }

absl::StatusOr<std::vector<std::string>> Migrate(
    db::Database& db, std::span<const Migration> migrations) {
  std::vector<std::string> names;
  absl::Duration waited;
  for (int tries = 1;;) {
    const absl::StatusOr<Step> step = db.Transact(
        [&](db::Transaction& tx) { return ApplyNext(db, tx, migrations); },
        {.lock_timeout = kLockTimeout, .statement_timeout = kStatementTimeout});
    if (absl::IsAborted(step.status()) && tries++ < kLockTries) {
      absl::SleepFor(kLockTimeout);
      continue;
    }
    RETURN_IF_ERROR(step.status());
    if (step->busy) {
      RETURN_IF_ERROR(WaitForOther(waited));
    } else if (step->applied == nullptr) {
      return names;
    } else {
      names.emplace_back(step->applied->name);
    }
  }
}

absl::StatusOr<size_t> CountApplied(db::Database& db,
                                    std::span<const Migration> migrations) {
  ASSIGN_OR_RETURN(const Count count, db.Transact([&](db::Transaction& tx) {
    return CountIn(tx, db.schema(), migrations);
  }));
  return count.applied;
}

absl::Status CheckSchema(db::Database& db,
                         std::span<const Migration> migrations) {
  ASSIGN_OR_RETURN(const size_t applied, CountApplied(db, migrations));
  if (applied == migrations.size()) return absl::OkStatus();
  return absl::FailedPreconditionError(fmt::format(
      "schema \"{}\" has {} of {} migrations; run `postern migrate`",
      db.schema(), applied, migrations.size()));
}

}  // namespace postern::migrations
