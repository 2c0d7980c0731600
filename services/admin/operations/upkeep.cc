#include "services/admin/operations/upkeep.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "libs/common/domain/audit/format.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/duration.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/chores/chores.h"
#include "libs/common/store/chores/daily.h"
#include "libs/common/store/chores/exclusive.h"
#include "libs/common/store/monitoring/releases.h"
#include "libs/common/store/monitoring/status.h"
#include "libs/common/store/pass.h"
#include "libs/common/store/queue/sweeps.h"
#include "libs/common/store/retention/pruning.h"
#include "libs/common/store/retention/shared_settings.h"
#include "libs/common/store/retention/tables.h"

namespace postern::admin {
namespace {

using Clock = std::chrono::steady_clock;

// A call starts no transaction after this long, so its caller sees progress and
// a shutdown need not wait for it.
constexpr std::chrono::seconds kCallBudget(2);

constexpr int kLargestPass = 100'000;

absl::Status AuditUpkeep(db::Transaction& tx, const Call& call, Change change) {
  change.scope = audit::kPlatformScope;
  return call.Audit(tx, std::move(change));
}

absl::StatusOr<settings::Settings> PruneSettings(
    const Call& call, const v1::PruneRequest& request,
    std::span<const std::string> tables) {
  ASSIGN_OR_RETURN(settings::Settings settings,
                   retention::WithPublished(call.db, call.settings));
  if (!request.has_older_than()) return settings;
  const absl::Duration age = FromProto(request.older_than());
  if (age < absl::Seconds(1) || age > kLongestDuration)
    return Invalid("older_than: must be from 1s to {}",
                   DurationText(kLongestDuration));
  return retention::WithAge(std::move(settings), age, tables);
}

absl::StatusOr<Pass> RetryOldest(const Call& call, int limit) {
  return chores::RunExclusively(call.db, chores::kRetriesChore,
                                db::IfLocked::kWait, [&](db::Transaction& tx) {
                                  return queue::ReadyOldestRetries(
                                      tx, call.defaults, limit);
                                });
}

}  // namespace

absl::StatusOr<v1::InstallationStatus> GetStatus(
    const Call& call, const v1::GetStatusRequest& /*request*/) {
  ASSIGN_OR_RETURN(v1::InstallationStatus status,
                   monitoring::Survey(call.db, call.settings));
  ASSIGN_OR_RETURN(const std::vector<std::string> sentences,
                   call.db.Transact(monitoring::DescribeRollback));
  status.mutable_after_rollback()->Add(sentences.begin(), sentences.end());
  return status;
}

absl::StatusOr<v1::PruneResponse> Prune(const Call& call,
                                        const v1::PruneRequest& request) {
  const retention::Pruning::Options options{
      .tables = {request.tables().begin(), request.tables().end()},
      .chunk = request.chunk(),
      .dry_run = request.dry_run()};
  ASSIGN_OR_RETURN(const settings::Settings settings,
                   PruneSettings(call, request, options.tables));
  ASSIGN_OR_RETURN(
      retention::Pruning run,
      retention::Pruning::Open(settings, options, request.resume_token()));
  v1::PruneRequest facts;
  for (const retention::RetainedTable* table : run.tables())
    facts.add_tables(std::string(table->name));
  if (request.has_older_than())
    facts.set_allocated_older_than(
        NewDuration(FromProto(request.older_than())));

  bool recorded = false;
  std::map<std::string_view, int64_t> deleted;
  const auto step = [&](db::Transaction& tx) -> absl::StatusOr<Pass> {
    int64_t& count = deleted[run.table().name];
    ASSIGN_OR_RETURN(const int64_t rows, run.Step(tx));
    count += rows;
    // The first transaction that deletes anything records the call.
    if (rows > 0 && !request.dry_run() && !std::exchange(recorded, true))
      RETURN_IF_ERROR(
          AuditUpkeep(tx, call, {.action = "prune", .context = ToJson(facts)}));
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
  if (request.limit() != 0 && name != chores::kRetriesChore)
    return Invalid("limit: only the chore {} takes one", chores::kRetriesChore);
  if (request.limit() < 0 || request.limit() > kLargestPass)
    return Invalid("limit: must be from 1 to {}", kLargestPass);
  // A chore has transactions of its own, so it is recorded before it begins.
  RETURN_IF_ERROR(call.db.Transact([&](db::Transaction& tx) {
    return AuditUpkeep(tx, call,
                       {.action = "chore.run", .target = "chore:" + name});
  }));

  v1::RunChoreResponse response;
  if (request.limit() > 0) {
    ASSIGN_OR_RETURN(const Pass pass, RetryOldest(call, request.limit()));
    response.set_handled(pass.handled);
    return response;
  }
  const Clock::time_point deadline = Clock::now() + kCallBudget;
  do {
    ASSIGN_OR_RETURN(const Pass pass, chore->run());
    response.set_handled(response.handled() + pass.handled);
    response.set_more(pass.progress == loop::Progress::kMore);
  } while (response.more() && Clock::now() < deadline);
  return response;
}

}  // namespace postern::admin
