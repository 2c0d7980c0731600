#include "libs/common/store/chores/chores.h"

#include <absl/time/time.h>

#include <chrono>
#include <string_view>
#include <utility>

#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/audit_log/streams.h"
#include "libs/common/store/chores/daily.h"
#include "libs/common/store/chores/exclusive.h"
#include "libs/common/store/chores/sql.h"
#include "libs/common/store/chores/vacuum.h"
#include "libs/common/store/notices/notices.h"
#include "libs/common/store/queue/sweeps.h"

namespace postern::chores {
namespace {

using Clock = std::chrono::steady_clock;

// Most chores succeed every second or two, which is not worth a write each.
constexpr std::chrono::seconds kRecordEvery(15);

// Wraps a chore so that any pass that runs is recorded as a success, at most
// once in kRecordEvery.
Chore Recorded(db::Database& db, Chore chore) {
  chore.run = [&db, name = chore.name, run = std::move(chore.run),
               next = Clock::time_point()]() mutable -> absl::StatusOr<Pass> {
    ASSIGN_OR_RETURN(const Pass pass, run());
    if (!pass.ran || Clock::now() < next) return pass;
    RETURN_IF_ERROR(db.Execute(sql::ChoreRecord{.bookmark = "", .name = name}));
    next = Clock::now() + kRecordEvery;
    return pass;
  };
  return chore;
}

}  // namespace

std::vector<Chore> MakeChores(db::Database& db,
                              const settings::Settings& settings,
                              const policy::Policy& defaults, Trigger trigger) {
  const bool at_once = trigger == Trigger::kOperator;
  const db::IfLocked if_locked =
      at_once ? db::IfLocked::kWait : db::IfLocked::kSkip;
  const auto every = [&](int intervals) {
    const absl::Duration sleep = intervals * settings.sweep_interval;
    return loop::Pace{sleep, sleep};
  };
  // Under an old snapshot, its search walks every lease since.
  loop::Pace thrifty = every(1);
  thrifty.rest_factor = 20;
  const auto sweep = [&](const char* name, const char* summary, bool enabled,
                         loop::Pace pace, auto pass) {
    const auto run = [&db, &settings, &defaults, name, if_locked, pass] {
      return RunExclusively(db, name, if_locked, [&](db::Transaction& tx) {
        return pass(tx, defaults, settings.retry_limit);
      });
    };
    return Recorded(db, {name, summary, enabled, pace, run});
  };
  const auto give_up = [&settings](db::Transaction& tx,
                                   const policy::Policy& policy,
                                   int limit) -> absl::StatusOr<Pass> {
    absl::StatusOr<Pass> failing = queue::GiveUp(tx, policy, limit);
    if (settings.max_delivery_age == absl::ZeroDuration() ||
        (failing.ok() && failing->handled > 0))
      return failing;
    // It runs even if the first was refused, which then fails a later pass.
    ASSIGN_OR_RETURN(
        const Pass old,
        queue::ExhaustTooOld(tx, policy, settings.max_delivery_age, limit));
    if (old.handled > 0) return old;
    return failing;
  };
  const auto notify = [&settings](db::Transaction& tx,
                                  const policy::Policy& /*policy*/, int limit) {
    return notices::EmitDue(tx, settings.notice_after, limit);
  };
  const auto vacuum = [vacuum = Vacuum(db)]() mutable { return vacuum.Run(); };
  const auto daily = [&](std::string_view name, const char* summary,
                         bool enabled, auto pass) {
    const auto run = [&db, &settings, name, if_locked, at_once, pass] {
      return RunExclusively(db, name, if_locked, [&](db::Transaction& tx) {
        return pass(tx, settings, at_once);
      });
    };
    return Chore{std::string(name), summary, enabled, every(20), run};
  };
  return {
      sweep(kRetriesChore,
            "Makes failed deliveries ready when their retry is due.",
            settings.chore_retries, every(1), queue::ReadyDueRetries),
      sweep("stranded", "Takes back leases that ran out.",
            settings.chore_stranded, thrifty, queue::RescueStranded),
      sweep("expiry", "Exhausts the deliveries of expired events.",
            settings.chore_expiry, every(2), queue::ExhaustExpired),
      sweep("orphans", "Exhausts the deliveries of deleted endpoints.",
            settings.chore_orphans, every(2), queue::ExhaustOrphans),
      sweep("give_up",
            "Exhausts deliveries by give_up_after and max_delivery_age.",
            settings.chore_give_up, every(10), give_up),
      Recorded(db, {"vacuum", "Vacuums the busy tables when they need it.",
                    settings.chore_vacuum, Vacuum::kPace, vacuum}),
      daily(kPruneChore, "Deletes history past its retention, daily.",
            settings.chore_prune, PruneDaily),
      daily(kCheckpointChore, "Verifies and signs the audit chains, daily.",
            settings.chore_audit_checkpoints, CheckpointDaily),
      sweep(kStreamsChore, "Gives new audit entries to streams.",
            settings.chore_audit_streams, every(2), audit_log::FeedStreams),
      sweep("notices", "Tells tenants' contacts about their failing endpoints.",
            settings.chore_notices, every(20), notify),
  };
}

absl::StatusOr<v1::ListChoresResponse> ListChores(
    db::Database& db, const std::vector<Chore>& chores) {
  v1::ListChoresResponse list;
  RETURN_IF_ERROR(db.Transact([&](db::Transaction& tx) {
    for (const Chore& chore : chores) {
      ASSIGN_OR_RETURN(const auto rows,
                       tx.Query(sql::ChoreRead{.name = chore.name}));
      v1::Chore& listed = *list.add_chores();
      listed.set_name(chore.name);
      listed.set_summary(chore.summary);
      if (rows.empty()) continue;
      listed.set_allocated_last_success_at(
          NewTimestamp(rows[0].succeeded_at.value_or(absl::InfinitePast())));
    }
    return absl::OkStatus();
  }));
  return list;
}

}  // namespace postern::chores
