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

// This one adds the column for checksums, and fills it in for those before it.
constexpr std::string_view kFirstWithChecksum = "0009";

std::string_view NumberOf(std::string_view name) {
  return name.substr(0, name.find('_'));
}

// Returns how many of `migrations` the schema has, which must be the first
// ones.
absl::StatusOr<size_t> CountApplied(db::Transaction& tx,
                                    const std::string& schema,
                                    std::span<const Migration> migrations) {
  ASSIGN_OR_RETURN(const auto found,
                   tx.Query(sql::MigrationTableFind{.schema = schema}));
  if (found.empty() || !found[0].has_table) return 0;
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

absl::Status CreateMigrationTable(db::Transaction& tx,
                                  const std::string& schema) {
  // IF NOT EXISTS would need the right to create schemas even where one was
  // made for Postern beforehand.
  ASSIGN_OR_RETURN(const auto found,
                   tx.Query(sql::MigrationTableFind{.schema = schema}));
  if (found.empty())
    RETURN_IF_ERROR(
        tx.Script(fmt::format("CREATE SCHEMA \"{}\"", schema)).status());
  return tx
      .Script(
          "CREATE TABLE migrations (name text PRIMARY KEY, applied_at "
          "timestamptz NOT NULL DEFAULT now())")
      .status();
}

absl::Status Apply(db::Database& db, db::Transaction& tx,
                   const Migration& migration) {
  const std::optional<ConcurrentIndex> index =
      ConcurrentIndex::Parse(migration.sql);
  RETURN_IF_ERROR(index ? index->Build(db, tx)
                        : tx.Script(std::string(migration.sql)).status());
  RETURN_IF_ERROR(tx.Execute(sql::MigrationRecord{.name = migration.name}));
  if (NumberOf(migration.name) < kFirstWithChecksum) return absl::OkStatus();
  return tx.Execute(sql::MigrationSetChecksum{.checksum = migration.checksum,
                                              .name = migration.name});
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
  ASSIGN_OR_RETURN(const size_t applied,
                   CountApplied(tx, db.schema(), migrations));
  if (applied == migrations.size()) return Step();
  if (!locked) return Step{.busy = true};
  if (applied == 0) RETURN_IF_ERROR(CreateMigrationTable(tx, db.schema()));
  const Migration& next = migrations[applied];
  RETURN_IF_ERROR(Annotate(next.name, Apply(db, tx, next)));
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

absl::Status CheckSchema(db::Database& db,
                         std::span<const Migration> migrations) {
  ASSIGN_OR_RETURN(const size_t applied, db.Transact([&](db::Transaction& tx) {
    return CountApplied(tx, db.schema(), migrations);
  }));
  if (applied == migrations.size()) return absl::OkStatus();
  return absl::FailedPreconditionError(fmt::format(
      "schema \"{}\" has {} of {} migrations; run `postern migrate`",
      db.schema(), applied, migrations.size()));
}

}  // namespace postern::migrations
