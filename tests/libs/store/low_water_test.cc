#include "libs/common/store/outbox/low_water.h"

#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <memory>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/outbox/claimer.h"
#include "tests/support/database.h"

namespace postern {
namespace {

using testing::ElementsAre;
using testing::Key;

// An outbox that has many dead rows, and a relay's view of it.
class LowWaterTest : public testing::Test {
 protected:
  static constexpr int64_t kDeadRows = 100'000;

  LowWaterTest() {
    Must(RunSql(*db_, fmt::format(R"(
      ALTER TABLE outbox SET (autovacuum_enabled = off);
      INSERT INTO outbox (event_id, since, tenant_key)
        SELECT new_event_id(), now(), 'default/dead' FROM generate_series(1, {});
      DELETE FROM outbox)",
                                  kDeadRows)));
    while (Must(claimer_.low_water().Raise()) == loop::Progress::kIdle)
      absl::SleepFor(absl::Milliseconds(20));
  }

  // Emits, claims and removes events until the mark has risen past the dead
  // rows, or `rounds` have passed. Another test's transaction can hold it back.
  int64_t Raise(int rounds = 3000) {
    for (; rounds > 0 && claimer_.low_water().position() <= kDeadRows + 1;
         --rounds) {
      Must(RunSql(*db_, "SELECT emit('a', '{}'::text, tenant => 'passing')"));
      EXPECT_THAT(Take().by_tenant, ElementsAre(Key("default/passing")));
      Must(RunSql(*db_, "DELETE FROM outbox WHERE claim_token IS NOT NULL"));
      Must(claimer_.low_water().Raise());
      absl::SleepFor(absl::Milliseconds(10));
    }
    return claimer_.low_water().position();
  }

  int64_t ScheduleAndRaise() {
    Must(RunSql(*db_, R"(
    SELECT emit('a', '{}'::text, tenant => 'scheduled', deliver_at => now() + interval '1 day'))"));
    return Raise();
  }

  outbox::Claim Take() { return Must(claimer_.Take(100, {})); }

  const settings::Settings settings_ = TestSettings();
  const std::unique_ptr<db::Database> db_ = MigratedDatabase();
  outbox::Claimer claimer_{*db_, settings_};
};

TEST_F(LowWaterTest, StaysBelowAnEventThatHasYetToCommit) {
  Must(db_->Transact([&](db::Transaction& host) {
    Must(host.Script("SELECT emit('a', '{}'::text, tenant => 'late')"));
    EXPECT_LE(Raise(5), kDeadRows + 1);
    return absl::OkStatus();
  }));
  Must(claimer_.low_water().Raise());
  Must(claimer_.low_water().Raise());
  EXPECT_THAT(Take().by_tenant, ElementsAre(Key("default/late")));
}

TEST_F(LowWaterTest, RisesPastAScheduledEventAndFallsWhenThatIsDue) {
  ASSERT_GT(ScheduleAndRaise(), kDeadRows + 1);
  Must(RunSql(*db_, "UPDATE outbox SET due_at = now()"));
  EXPECT_THAT(Take().by_tenant, ElementsAre(Key("default/scheduled")));
}

TEST_F(LowWaterTest, ACheckFindsWhatAnotherRelayMadeDueBelowIt) {
  ASSERT_GT(ScheduleAndRaise(), kDeadRows + 1);
  Must(RunSql(*db_, "UPDATE outbox SET due_at = NULL"));
  EXPECT_THAT(Take().events, testing::IsEmpty());
  Must(claimer_.low_water().Check());
  EXPECT_THAT(Take().by_tenant, ElementsAre(Key("default/scheduled")));
}

}  // namespace
}  // namespace postern
