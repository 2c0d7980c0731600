#include "libs/common/platform/db/database.h"

#include <absl/status/status.h>
#include <absl/time/time.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <future>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/params.h"
#include "libs/common/platform/db/rows.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/platform/uuid.h"
#include "tests/support/database.h"

namespace postern {
namespace {

using absl::StatusCode;
using Text = db::Value<std::string_view>;

TEST(Database, ValuesComeBackAsTheyWent) {
  const auto db = Must(db::Database::Open(TestSettings()));
  const std::string text = "'); \\ \"é\" {a,b} NULL";
  const std::string bytes("\0\xff\\", 3);
  const EventId id =
      Must(EventId::Parse("evt_00ff80017f0123456789abcdef0a0b0c"));
  const std::vector times{absl::InfinitePast(),
                          absl::FromUnixMicros(1'800'000'000'000'010),
                          absl::InfiniteFuture()};

  const db::Result result =
      Must(RunWith(*db,
                   {"echo",
                    "SELECT $1::text, $2::bytea, $3::uuid, $4::bigint, NULL, "
                    "unnest($5::timestamptz[])"},
                   Text(text), db::Value<db::Bytes>(bytes), db::Value<Uuid>(id),
                   db::Value<int64_t>(-9'007'199'254'740'993),
                   db::Array<absl::Time>(times)));
  ASSERT_EQ(result.cells.size(), 6 * times.size());
  for (size_t i = 0, cell = 0; i < times.size(); ++i) {
    EXPECT_EQ(result.Get<std::string_view>(cell++), text);
    EXPECT_EQ(result.Get<db::Blob>(cell++), bytes);
    EXPECT_EQ(result.Get<EventId>(cell++), id);
    EXPECT_EQ(result.Get<int64_t>(cell++), -9'007'199'254'740'993);
    EXPECT_EQ(result.Get<std::optional<int>>(cell++), std::nullopt);
    EXPECT_EQ(result.Get<absl::Time>(cell++), times[i]);
  }
}

TEST(Database, ArraysOfTextComeBackAsTheyWent) {
  using Texts = std::vector<std::string>;
  const auto db = Must(db::Database::Open(TestSettings()));
  for (const Texts& texts : {Texts(), Texts{""}, Texts{"a", "b c", "NULL", "é"},
                             Texts{"{", "},", "\\", "\"", "\\\"", "\n", ""}}) {
    EXPECT_EQ(Must(RunWith(*db, {"echo", "SELECT $1::text[]"},
                           db::Array<std::string_view>(texts)))
                  .Get<Texts>(0),
              texts);
  }
}

TEST(Database, AnArrayWithBoundsOrTwoDimensionsReadsAsFlat) {
  const auto db = Must(db::Database::Open(TestSettings()));
  EXPECT_THAT(Must(RunSql(*db, "SELECT '[0:1][5:5]={{a},{\"b,\"}}'::text[]"))
                  .Get<std::vector<std::string>>(0),
              testing::ElementsAre("a", "b,"));
}

// These are what make a swapped or forgotten parameter fail to compile.
static_assert(!std::is_default_constructible_v<Text>);
static_assert(!std::is_convertible_v<int, db::Value<bool>>);
static_assert(!std::is_convertible_v<bool, db::Value<int64_t>>);
static_assert(!std::is_convertible_v<absl::Duration, db::Value<absl::Time>>);

TEST(Database, ANulInTextIsAnErrorAndNotItsEnd) {
  const auto db = Must(db::Database::Open(TestSettings()));
  EXPECT_THAT(
      RunWith(*db, {"echo", "SELECT $1::text"}, Text(std::string("a\0b", 3))),
      FailsWith(StatusCode::kInternal, "0x00"));
}

TEST(Database, AnIgnoredErrorDoesNotPassForACommit) {
  const auto db = Must(db::Database::Open(TestSettings()));
  const absl::Status status = db->Transact([](db::Transaction& tx) {
    tx.Script("SELECT 1 / 0").IgnoreError();
    return absl::OkStatus();
  });
  EXPECT_THAT(status, FailsWith(StatusCode::kInternal, "division by zero"));
  EXPECT_TRUE(RunSql(*db, "SELECT 1").ok());
}

// What the build would make of a .sql file that advances the sequence `turns`
// and divides by its parameter.
struct Turn {
  static constexpr db::Statement kStatement{
      "turn", "SELECT nextval('turns') / $1::bigint"};
  struct Row {
    int64_t turn = 0;
    auto Fields() { return std::tie(turn); }
  };
  db::Value<int64_t> divisor;
  auto Fields() const { return std::tie(divisor); }
};

struct Weigh {
  static constexpr db::Statement kStatement{"weigh", "SELECT length($1::text)"};
  Text text;
  auto Fields() const { return std::tie(text); }
};

class Pipeline : public testing::Test {
 protected:
  Pipeline() {
    Must(RunSql(*db_,
                "CREATE SCHEMA " + db_->schema() + "; CREATE SEQUENCE turns"));
  }

  int64_t NextTurn() { return Must(db_->Query(Turn{1}))[0].turn; }

  const settings::Settings settings_ = TestSettings();
  std::unique_ptr<db::Database> db_ = Must(db::Database::Open(settings_));
};

TEST_F(Pipeline, StatementsRunInOrderWheneverTheirResultsAreRead) {
  Must(db_->Transact([](db::Transaction& tx) {
    const auto first = tx.Ask(Turn{1});
    tx.Defer(Turn{1});
    const auto third = tx.Ask(Turn{1});
    EXPECT_EQ(Must(third())[0].turn, 3);
    EXPECT_EQ(Must(first())[0].turn, 1);
    tx.Defer(Turn{1});
    return absl::OkStatus();
  }));
  EXPECT_EQ(NextTurn(), 5);
}

TEST_F(Pipeline, ADeferredFailureUndoesTheTransactionAndStopsWhatFollows) {
  const absl::Status status = db_->Transact([](db::Transaction& tx) {
    Must(tx.Script("CREATE TABLE undone ()"));
    tx.Defer(Turn{0});
    tx.Defer(Turn{1});
    return absl::OkStatus();
  });
  EXPECT_THAT(status, FailsWith(StatusCode::kInternal, "division by zero"));
  EXPECT_TRUE(
      Must(RunSql(*db_, "SELECT to_regclass('undone') IS NULL")).Get<bool>(0));
  EXPECT_EQ(NextTurn(), 2);
}

TEST_F(Pipeline, AFailureInOnePartOfALongOneStopsTheOthers) {
  const std::string large(100'000, 'x');
  const auto run = [&](int64_t divisor) {
    return db_->Transact([&](db::Transaction& tx) {
      RETURN_IF_ERROR(tx.Flush());
      tx.Defer(Turn{divisor});
      tx.Defer(Weigh{large});
      tx.Defer(Turn{1});
      tx.Defer(Weigh{large});
      return absl::OkStatus();
    });
  };
  db_ = Must(db::Database::Open(settings_));
  EXPECT_THAT(run(0), FailsWith(StatusCode::kInternal, "division by zero"));
  Must(run(1));
  EXPECT_EQ(NextTurn(), 4);
}

TEST_F(Pipeline, AFailureThatSkipsAPreparationLeavesTheConnectionUsable) {
  const int first = Must(RunSql(*db_, "SELECT pg_backend_pid()")).Get<int>(0);
  const std::string large(100'000, 'x');
  Must(db_->Transact([&](db::Transaction& tx) {
    const absl::Status tried = tx.Try(absl::Seconds(1), [&] {
      tx.Defer(Turn{0});
      tx.Defer(Weigh{"small"});
      tx.Defer(Weigh{large});
      return absl::OkStatus();
    });
    EXPECT_THAT(tried, FailsWith(StatusCode::kInternal, "division by zero"));
    return tx.Execute(Weigh{large});
  }));
  const int pid = Must(RunSql(*db_, "SELECT pg_backend_pid()")).Get<int>(0);
  EXPECT_EQ(pid, first);
}

TEST_F(Pipeline, ATryKeepsADeferredFailureToItself) {
  Must(db_->Transact([](db::Transaction& tx) {
    const absl::Status tried = tx.Try(absl::Seconds(1), [&] {
      tx.Defer(Turn{0});
      return absl::OkStatus();
    });
    EXPECT_THAT(tried, FailsWith(StatusCode::kInternal, "division by zero"));
    return tx.Execute(Turn{1});
  }));
}

TEST_F(Pipeline, DeferredStatementsRunOnceOnAConnectionThatReplacesADeadOne) {
  const auto other = Must(db::Database::Open(TestSettings()));
  const int pid = Must(RunSql(*db_, "SELECT pg_backend_pid()")).Get<int>(0);
  Must(RunSql(*other,
              fmt::format("SELECT pg_terminate_backend({}, 5000)", pid)));
  Must(db_->Transact([](db::Transaction& tx) {
    tx.Defer(Turn{1});
    return absl::OkStatus();
  }));
  EXPECT_EQ(NextTurn(), 2);
}

TEST(Database, ErrorsAreTypedByWhoseFaultTheyAre) {
  const auto db = Must(db::Database::Open(TestSettings()));
  const auto raise = [&](const char* condition) {
    return RunSql(*db, fmt::format("DO $$ BEGIN RAISE {}; END $$", condition))
        .status();
  };
  for (const char* condition :
       {"deadlock_detected", "serialization_failure", "lock_not_available",
        "disk_full", "too_many_connections", "query_canceled",
        "read_only_sql_transaction", "undefined_table",
        "insufficient_privilege", "feature_not_supported"}) {
    EXPECT_TRUE(db::IsTransient(raise(condition))) << condition;
  }
  for (const char* condition :
       {"check_violation", "raise_exception", "program_limit_exceeded"}) {
    EXPECT_EQ(raise(condition).code(), StatusCode::kInternal) << condition;
  }
}

TEST(Database, AConnectionThatDiedWhileIdleIsReplacedUnseen) {
  const auto db = Must(db::Database::Open(TestSettings()));
  const auto other = Must(db::Database::Open(TestSettings()));
  const int pid = Must(RunSql(*db, "SELECT pg_backend_pid()")).Get<int>(0);
  Must(RunSql(*other,
              fmt::format("SELECT pg_terminate_backend({}, 5000)", pid)));
  EXPECT_NE(Must(RunSql(*db, "SELECT pg_backend_pid()")).Get<int>(0), pid);
}

TEST(Database, ManyThreadsShareAFewConnections) {
  settings::Settings settings = TestSettings();
  settings.database_pool_size = 2;
  const auto db = Must(db::Database::Open(settings));
  const auto ask = [&] {
    std::set<int> backends;
    for (int i = 0; i < 50; ++i)
      backends.insert(Must(RunSql(*db, "SELECT pg_backend_pid()")).Get<int>(0));
    return backends;
  };
  std::array<std::future<std::set<int>>, 8> threads;
  for (auto& thread : threads) thread = std::async(std::launch::async, ask);
  std::set<int> backends;
  for (auto& thread : threads) backends.merge(thread.get());
  EXPECT_LE(backends.size(), 2);
}

TEST(Database, ABadUrlIsRefusedWithoutItsPassword) {
  settings::Settings settings = TestSettings();
  settings.database_url = "postgresql://me:hunter2%zz@localhost/db";
  const absl::Status status = db::Database::Open(settings).status();
  EXPECT_THAT(status, IsRefused("database_url"));
  EXPECT_THAT(status.ToString(), testing::Not(testing::HasSubstr("hunter2")));
}

}  // namespace
}  // namespace postern
