#include <absl/time/clock.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <future>
#include <span>
#include <string>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/migrations/migrate.h"
#include "libs/common/store/migrations/migration.h"
#include "tests/support/database.h"

namespace postern {
namespace {

using absl::StatusCode;
using migrations::Migration;
using testing::ElementsAre;

constexpr Migration kIndex{"9000_index", "sum",
                           "-- It says why.\nCREATE UNIQUE INDEX CONCURRENTLY "
                           "holds_by_reason\n  ON holds (reason);\n"};

std::vector<Migration> AllAnd(const Migration& last) {
  std::vector all(migrations::All().begin(), migrations::All().end());
  all.push_back(last);
  return all;
}

bool Holds(db::Database& db, const std::string& condition) {
  return Must(RunSql(db, "SELECT " + condition)).Get<bool>(0);
}

bool IndexIsValid(db::Database& db) {
  return Holds(db,
               "(SELECT indisvalid FROM pg_index WHERE indexrelid = "
               "'holds_by_reason'::regclass)");
}

void WaitUntil(db::Database& db, const std::string& condition) {
  while (!Holds(db, condition)) absl::SleepFor(absl::Milliseconds(10));
}

// Migrating and starting a service refuse the same schemas, in the same words.
void ExpectRefusal(db::Database& db, std::span<const Migration> list,
                   const std::string& words) {
  EXPECT_THAT(migrations::Migrate(db, list),
              FailsWith(StatusCode::kFailedPrecondition, words));
  EXPECT_THAT(migrations::CheckSchema(db, list),
              FailsWith(StatusCode::kFailedPrecondition, words));
}

TEST(Migrations, AreNumberedWithoutGaps) {
  for (int number = 1; const Migration& migration : migrations::All())
    EXPECT_THAT(std::string(migration.name),
                testing::StartsWith(fmt::format("{:04}_", number++)));
}

TEST(Migrations, AnEditedOneIsRefusedByName) {
  const auto db = MigratedDatabase();
  for (size_t i = 0; i < migrations::All().size(); ++i) {
    std::vector<Migration> list = AllAnd(kIndex);
    list[i].checksum = "another";
    ExpectRefusal(*db, list, fmt::format("{} was edited", list[i].name));
  }
  EXPECT_TRUE(Holds(*db, "to_regclass('holds_by_reason') IS NULL"));
}

TEST(Migrations, AMissingOneIsRefusedByName) {
  const auto db = MigratedDatabase();
  // With a later release's row in its place, the count is still right.
  Must(RunSql(*db,
              "UPDATE migrations SET name = '9999_later' WHERE name = "
              "'0003_endpoints'"));
  ExpectRefusal(*db, migrations::All(),
                "is missing the migration 0003_endpoints");
}

TEST(Migrations, AnotherOfTheSameNumberIsRefusedByName) {
  const auto db = MigratedDatabase();
  Must(migrations::Migrate(*db, AllAnd({"9000_theirs", "sum", "SELECT"})));
  ExpectRefusal(*db, AllAnd(kIndex),
                "9000_theirs, where this program has 9000_index");
}

TEST(Migrations, ANewerSchemaIsFine) {
  const auto db = MigratedDatabase();
  EXPECT_THAT(
      migrations::CheckSchema(*db, AllAnd(kIndex)),
      FailsWith(StatusCode::kFailedPrecondition, "run `postern migrate`"));
  Must(migrations::Migrate(*db, AllAnd(kIndex)));
  EXPECT_EQ(migrations::CheckSchema(*db), absl::OkStatus());
  EXPECT_THAT(Must(migrations::Migrate(*db)), testing::IsEmpty());
}

TEST(Migrations, ASchemaThatIsUpToDateWaitsForNoOtherMigrator) {
  const auto db = MigratedDatabase();
  const auto migrate_while_locked = [&](db::Transaction& tx) {
    RETURN_IF_ERROR(
        tx.Script(fmt::format("SELECT pg_advisory_xact_lock(hashtext('postern "
                              "migrations'), hashtext('{}'))",
                              db->schema()))
            .status());
    return migrations::Migrate(*db, migrations::All()).status();
  };
  EXPECT_EQ(db->Transact(migrate_while_locked), absl::OkStatus());
}

TEST(Migrations, HostsGoOnWritingWhileAnIndexIsBuilt) {
  const auto db = MigratedDatabase();
  const std::vector<Migration> list = AllAnd(kIndex);
  const auto migrate = [&] { return Must(migrations::Migrate(*db, list)); };
  std::array<std::future<std::vector<std::string>>, 2> migrators;

  // The build cannot end before this transaction does.
  EXPECT_EQ(db->Transact([&](db::Transaction& open) {
    RETURN_IF_ERROR(
        open.Script("INSERT INTO holds VALUES ('a', now(), 'a')").status());
    for (auto& migrator : migrators)
      migrator = std::async(std::launch::async, migrate);
    WaitUntil(*db, "to_regclass('holds_by_reason') IS NOT NULL");
    return db->Transact(
        [](db::Transaction& tx) {
          return tx.Script("INSERT INTO holds VALUES ('b', now(), 'b')")
              .status();
        },
        {.lock_timeout = absl::Milliseconds(1)});
  }),
            absl::OkStatus());

  EXPECT_THAT((std::array{migrators[0].get(), migrators[1].get()}),
              testing::UnorderedElementsAre(ElementsAre("9000_index"),
                                            testing::IsEmpty()));
  EXPECT_TRUE(IndexIsValid(*db));
}

TEST(Migrations, AnIndexWhoseBuildFailedIsBuiltAgain) {
  const auto db = MigratedDatabase();
  Must(RunSql(*db, "INSERT INTO holds (scope) VALUES ('a'), ('b')"));
  EXPECT_THAT(migrations::Migrate(*db, AllAnd(kIndex)),
              FailsWith(StatusCode::kInternal, "9000_index"));
  EXPECT_FALSE(IndexIsValid(*db));

  Must(RunSql(*db, "DELETE FROM holds"));
  EXPECT_THAT(Must(migrations::Migrate(*db, AllAnd(kIndex))),
              ElementsAre("9000_index"));
  EXPECT_TRUE(IndexIsValid(*db));
}

TEST(Migrations, AnIndexThatWasBuiltButNotRecordedIsKept) {
  const auto db = MigratedDatabase();
  Must(RunSql(*db, "CREATE UNIQUE INDEX holds_by_reason ON holds (reason)"));
  EXPECT_THAT(Must(migrations::Migrate(*db, AllAnd(kIndex))),
              ElementsAre("9000_index"));
}

}  // namespace
}  // namespace postern
