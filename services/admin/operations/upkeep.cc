#include "services/admin/operations/upkeep.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/audit/format.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/chores/chores.h"
#include "libs/common/store/chores/daily.h"
#include "libs/common/store/chores/exclusive.h"
#include "libs/common/store/monitoring/status.h"
#include "libs/common/store/pass.h"
#include "libs/common/store/retention/pruning.h"
#include "libs/common/store/retention/shared_settings.h"
#include "libs/common/store/retention/tables.h"

namespace postern::admin {
namespace {

using Clock = std::chrono::steady_clock;

// A call starts no transaction after this long, so its caller sees progress and
// a shutdown need not wait for it.
constexpr std::chrono::seconds kCallBudget(2);

// Upkeep takes many transactions, so it is audited before the first.
absl::Status AuditFirst(const Call& call, Change change) {
  change.scope = audit::kPlatformScope;
  return call.db.Transact(
      [&](db::Transaction& tx) { return call.Audit(tx, change); });
}

}  // namespace

absl::StatusOr<v1::InstallationStatus> GetStatus(
    const Call& call, const v1::GetStatusRequest& /*request*/) {
  return monitoring::Survey(call.db, call.settings);
}

absl::StatusOr<v1::PruneResponse> Prune(const Call& call,
                                        const v1::PruneRequest& request) {
  ASSIGN_OR_RETURN(const settings::Settings settings,
                   retention::WithPublished(call.db, call.settings));
  const retention::Pruning::Options options{
      .tables = {request.tables().begin(), request.tables().end()},
      .chunk = request.chunk(),
      .dry_run = request.dry_run()};
  ASSIGN_OR_RETURN(
      retention::Pruning run,
      retention::Pruning::Open(settings, options, request.resume_token()));
  if (!request.dry_run()) {
    v1::PruneRequest facts;
    for (const retention::RetainedTable* table : run.tables())
      facts.add_tables(std::string(table->name));
    RETURN_IF_ERROR(
        AuditFirst(call, {.action = "prune", .context = ToJson(facts)}));
  }

  std::map<std::string_view, int64_t> deleted;
  const auto step = [&](db::Transaction& tx) -> absl::StatusOr<Pass> {
    int64_t& count = deleted[run.table().name];
    ASSIGN_OR_RETURN(const int64_t rows, run.Step(tx));
    count += rows;
    return Pass();
  };
  const Clock::time_point deadline = Clock::now() + kCallBudget;
  while (!run.done() && Clock::now() < deadline)
    RETURN_IF_ERROR(chores::RunExclusively(call.db, chores::kPruneChore,
                                           db::IfLocked::kWait, step)
                        .status());

  v1::PruneResponse response;
  for (const retention::RetainedTable* table : run.tables()) {
    v1::PruneResponse::Table& report = *response.add_tables();
    report.set_name(std::string(table->name));
    report.set_deleted(deleted[table->name]);
    report.set_skipped(retention::WhySkipped(*table, settings));
    if (report.skipped().empty())
      report.set_allocated_retention(NewDuration(settings.*table->retention));
  }
  response.set_dry_run(request.dry_run());
  response.set_note(std::string(retention::kAuditLogNote));
  response.set_resume_token(run.Bookmark());
  return response;
}

absl::StatusOr<v1::ListChoresResponse> ListChores(
    const Call& call, const v1::ListChoresRequest& /*request*/) {
  return chores::ListChores(
      call.db, chores::MakeChores(call.db, call.settings, call.defaults,
                                  chores::Trigger::kOperator));
}

absl::StatusOr<v1::RunChoreResponse> RunChore(
    const Call& call, const v1::RunChoreRequest& request) {
  const std::string& name = request.name();
  ASSIGN_OR_RETURN(const settings::Settings settings,
                   retention::WithPublished(call.db, call.settings));
  const std::vector<chores::Chore> chores = chores::MakeChores(
      call.db, settings, call.defaults, chores::Trigger::kOperator);
  const auto chore = std::ranges::find(chores, name, &chores::Chore::name);
  if (chore == chores.end()) {
    std::vector<std::string_view> known;
    known.reserve(chores.size());
    for (const chores::Chore& other : chores) known.push_back(other.name);
    return Invalid("name: \"{}\" is not one of {}", Printable(name),
                   fmt::join(known, ", "));
  }
  RETURN_IF_ERROR(
      AuditFirst(call, {.action = "chore.run", .target = "chore:" + name}));

  v1::RunChoreResponse response;
  const Clock::time_point deadline = Clock::now() + kCallBudget;
  do {
    ASSIGN_OR_RETURN(const Pass pass, chore->run());
    response.set_handled(response.handled() + pass.handled);
    response.set_more(pass.progress == loop::Progress::kMore);
  } while (response.more() && Clock::now() < deadline);
  return response;
}

}  // namespace postern::admin
