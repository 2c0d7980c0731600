#include "services/sweeper/server.h"

#include <absl/status/statusor.h>
#include <absl/time/time.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <list>
#include <memory>
#include <vector>

#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/service/service.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/chores/chores.h"
#include "libs/common/store/migrations/migrate.h"
#include "libs/common/store/monitoring/heartbeats.h"
#include "libs/common/store/pass.h"
#include "libs/common/store/queue/writer.h"
#include "libs/common/store/retention/pruning.h"
#include "libs/common/store/retention/shared_settings.h"
#include "libs/common/store/usage/usage.h"
#include "services/sweeper/gauges.h"

namespace postern::sweeper {

absl::Status Run(const settings::Settings& settings) {
  ASSIGN_OR_RETURN(const policy::Policy defaults,
                   policy::DefaultPolicy(settings));
  ASSIGN_OR_RETURN(const std::unique_ptr<db::Database> db,
                   db::Database::Open(settings));
  const std::vector<chores::Chore> chores =
      chores::MakeChores(*db, settings, defaults, chores::Trigger::kSchedule);
  retention::LogSkippedTables(settings);
  queue::StartCounters();
  ASSIGN_OR_RETURN(const audit::Keys keys,
                   audit::Keys::Parse(settings.audit_signing_key,
                                      settings.audit_public_keys));
  if (settings.chore_audit_checkpoints && !keys.can_sign())
    spdlog::warn(
        "audit_signing_key is not set, so no audit checkpoint is signed");

  // Each chore has a loop of its own, so that a long one holds up no other.
  std::list<loop::Loop> loops;
  for (const chores::Chore& chore : chores) {
    if (!chore.enabled) {
      spdlog::warn("chore_{0} is off: it waits for `postern chores run {0}`",
                   chore.name);
      continue;
    }
    loops.emplace_back(chore.name, chore.pace,
                       [&]() -> absl::StatusOr<loop::Progress> {
                         ASSIGN_OR_RETURN(const Pass pass, chore.run());
                         return pass.progress;
                       });
  }
  if (!settings.metrics_listen.empty()) {
    const absl::Duration sleep =
        std::min(20 * settings.sweep_interval, absl::Seconds(10));
    loops.emplace_back("gauges", loop::Pace{sleep, sleep},
                       [&] { return RefreshGauges(*db, settings, chores); });
  }
  // It is repeated, so that after a rolling update the settings that stay are
  // the ones recorded.
  loops.emplace_back("retention",
                     loop::Pace{absl::Seconds(30), absl::Seconds(30)},
                     [&]() -> absl::StatusOr<loop::Progress> {
                       RETURN_IF_ERROR(retention::Publish(*db, settings));
                       return loop::Progress::kDone;
                     });
  loops.emplace_back(
      "usage_totals", loop::Pace{absl::Minutes(10), absl::Minutes(10)},
      [&]() -> absl::StatusOr<loop::Progress> {
        ASSIGN_OR_RETURN(const bool added, db->Transact(usage::TotalNextDay));
        return added ? loop::Progress::kMore : loop::Progress::kIdle;
      });
  const auto prerequisite = [&] {
    RETURN_IF_ERROR(migrations::CheckSchema(*db));
    // If this fails, the loop reports why.
    retention::Publish(*db, settings).IgnoreError();
    return absl::OkStatus();
  };
  loop::Loop heartbeat = monitoring::Heartbeat(*db, settings::Role::kSweeper);

  service::Parts parts{.loops = {&heartbeat}, .prerequisite = prerequisite};
  for (loop::Loop& loop : loops) parts.loops.push_back(&loop);
  return service::Serve(settings, parts);
}

}  // namespace postern::sweeper
