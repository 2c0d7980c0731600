#include "cli/commands/upkeep.h"

#include <absl/time/time.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "cli/commands/rpc.h"
#include "cli/terminal.h"
#include "libs/common/platform/duration.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/retention/tables.h"
#include "postern/v1/upkeep.pb.h"
#include "postern/v1/usage.pb.h"

namespace postern::cli {
namespace {

// The timeout is long because a call finishes the step that it has begun, and
// that step may be a VACUUM.
constexpr absl::Duration kTimeout = absl::Minutes(2);

std::string Report(const v1::PruneResponse& run) {
  std::vector<Line> lines{{"TABLE", "RETENTION", "RESULT"}};
  const std::string_view verb = run.dry_run() ? "would delete" : "deleted";
  for (const auto& table : run.tables()) {
    const bool skipped = !table.skipped().empty();
    lines.push_back(
        {Escape(table.name()),
         skipped ? "off" : DurationText(FromProto(table.retention())),
         skipped ? "skipped: " + Escape(table.skipped())
                 : fmt::format("{} {}", verb, table.deleted())});
  }
  return Align(lines) + "\n" + Escape(run.note()) + "\n";
}

absl::Status Prune(const Arguments& arguments) {
  v1::PruneRequest request;
  RETURN_IF_ERROR(FillRequest(arguments, request));
  if (arguments.Get("--chunk") && request.chunk() == 0)
    return Invalid("--chunk: must be from 1 to 100000");
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kAdminAddress));

  std::map<std::string, int64_t> deleted;
  int64_t total = 0;
  v1::PruneResponse run;
  do {
    RETURN_IF_ERROR(client.Call(request, run, kTimeout));
    for (auto& table : *run.mutable_tables()) {
      total += table.deleted();
      table.set_deleted(deleted[table.name()] += table.deleted());
    }
    request.set_resume_token(run.resume_token());
    if (!run.resume_token().empty()) Say(fmt::format("{} rows so far", total));
  } while (!run.resume_token().empty());
  return Print(arguments, run,
               [&](const auto& /*run*/) { return Report(run); });
}

absl::Status RunChore(const Arguments& arguments) {
  v1::RunChoreRequest request;
  RETURN_IF_ERROR(FillRequest(arguments, request));
  if (arguments.Get("--limit") && request.limit() == 0)
    return Invalid("--limit: must be from 1 to 100000");
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kAdminAddress));

  int64_t handled = 0;
  v1::RunChoreResponse run;
  do {
    RETURN_IF_ERROR(client.Call(request, run, kTimeout));
    run.set_handled(handled += run.handled());
    if (run.more()) Say(fmt::format("{} so far", handled));
  } while (run.more());
  return Print(arguments, run,
               Confirmation(fmt::format("Done; handled {}.", handled)));
}

Command PruneCommand() {
  static const std::string kTableHelp =
      fmt::format("Any of {}. Default: all.", retention::TableNames());
  const Parameters parameters{
      {"--dry-run", "", "dry_run", "Count, and delete nothing.", Form::kSwitch},
      {"--table", "NAME", "tables", kTableHelp, Form::kList},
      {"--older-than", "DURATION", "older_than",
       "Prune by this age, in place of each table's retention."},
      {"--chunk", "N", "chunk",
       "The most rows in one transaction. Default: prune_chunk."},
  };
  return {.name = "prune",
          .summary = "Delete history past its retention, in every environment.",
          .parameters = parameters + ConnectionParameters(kAdminAddress),
          .run = Prune,
          .examples =
              "postern prune --dry-run\n"
              "postern prune --older-than 90d\n"
              "postern prune --table events --table deliveries"};
}

Command ChoreCommands() {
  const Parameters own{
      {"NAME", "", "name", "As in `postern chores list`."},
      {"--limit", "N", "limit",
       "For retries: one pass, over this many deliveries at most."}};
  return {
      .name = "chores",
      .summary = "See and run the sweeper's chores.",
      .subcommands =
          {
              Rpc<v1::ListChoresRequest, v1::ListChoresResponse>{
                  "list",
                  "List the chores, and when each last succeeded.",
                  {},
                  Table({"name", "last_success_at", "summary"})},
              {.name = "run",
               .summary = "Run a chore to its end, even if it is switched off.",
               .parameters = own + ConnectionParameters(kAdminAddress),
               .run = RunChore},
          },
      .examples =
          "postern chores list\n"
          "postern chores run retries\n"
          "postern chores run retries --limit 100"};
}

Command UsageCommand() {
  const Parameters filters{
      {"--from", "DAY", "first_day", "The first UTC date, as 2030-01-01."},
      {"--to", "DAY", "last_day", "The last UTC date, which is included."},
      {"--tenant", "T", "tenant", "Only this tenant's."},
      {"--type", "TYPE", "type",
       "Only this type's, or a prefix's such as 'invoice.*'."},
  };
  return Rpc<v1::ListUsageRequest, v1::ListUsageResponse>{
      .name = "usage",
      .summary = "Count events and deliveries by day, tenant and type.",
      .parameters = filters + Paging(),
      .view = Table({"day", "tenant", "type", "events", "deliveries"}),
      .examples = "postern usage --tenant acme --from 2030-01-01"};
}

}  // namespace

std::vector<Command> UpkeepCommands() {
  return {StatusCommand(), BacklogCommand(), UsageCommand(), PruneCommand(),
          ChoreCommands()};
}

}  // namespace postern::cli
