#include "libs/common/platform/status.h"

#include <absl/status/status.h>

#include <cstdint>
#include <string>
#include <vector>

#include "cli/commands/rpc.h"
#include "cli/commands/upkeep.h"
#include "cli/terminal.h"
#include "libs/common/platform/duration.h"
#include "postern/v1/backlog.pb.h"
#include "postern/v1/upkeep.pb.h"

namespace postern::cli {
namespace {

std::string SecondsText(int64_t seconds) {
  return seconds <= 0 ? "0s" : DurationText(absl::Seconds(seconds));
}

std::string Oldest(const auto& backlog) {
  if (!backlog.has_oldest_undelivered_at()) return "";
  return "; oldest " + SecondsText(backlog.oldest_age_seconds());
}

std::string Services(const v1::InstallationStatus& status) {
  std::vector<Line> lines{{"SERVICE", "STATE", "LAST SEEN"}};
  for (const auto& sighting : status.services()) {
    const int64_t ago =
        status.measured_at().seconds() - sighting.last_seen_at().seconds();
    lines.push_back(
        {Escape(sighting.service()), sighting.missing() ? "missing" : "working",
         sighting.has_last_seen_at() ? SecondsText(ago) + " ago" : "never"});
  }
  return Align(lines);
}

std::string Work(const v1::InstallationStatus& status) {
  const v1::Backlog& events = status.events();
  const v1::DeliveryBacklog& deliveries = status.deliveries();
  return Align({
      {"Events", fmt::format("{} waiting, {} in flight{}", events.waiting(),
                             events.in_flight(), Oldest(events))},
      {"Deliveries",
       fmt::format("{} ready, {} in flight, {} backing off, {} held{}",
                   deliveries.ready(), deliveries.in_flight(),
                   deliveries.backing_off(), deliveries.held(),
                   Oldest(deliveries))},
      {"Dead letters", std::to_string(status.dead_letters())},
      {"Open breakers", std::to_string(status.open_breakers())},
      {"Holds", std::to_string(status.holds())},
  });
}

std::string Sources(const v1::InstallationStatus& status) {
  if (status.sources().empty()) return "";
  std::vector<Line> lines{{"SOURCE", "STATE", "BACKLOG", "OLDEST"}};
  for (const auto& source : status.sources()) {
    const char* state = source.missing() ? "missing" : "working";
    lines.push_back(
        {Escape(source.name()), source.error().empty() ? state : "failing",
         std::to_string(source.backlog()),
         source.backlog() > 0 ? SecondsText(source.oldest_age_seconds())
                              : "-"});
  }
  return Align(lines) + "\n";
}

std::string Problems(const v1::InstallationStatus& status) {
  std::string text;
  for (const std::string& problem : status.problems())
    text += Escape(problem) + "\n";
  return text.empty() ? "Nothing needs attention.\n" : text;
}

std::string Rollback(const v1::InstallationStatus& status) {
  std::string text;
  for (const std::string& sentence : status.after_rollback())
    text += "  " + Escape(sentence) + "\n";
  return text.empty()
             ? ""
             : "After a rollback to the release before:\n" + text + "\n";
}

absl::Status RunStatus(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kAdminAddress));
  v1::InstallationStatus status;
  RETURN_IF_ERROR(client.Call(v1::GetStatusRequest(), status));
  RETURN_IF_ERROR(Print(arguments, status, [&](const auto& /*status*/) {
    return Services(status) + "\n" + Sources(status) + Work(status) + "\n" +
           Rollback(status) + Problems(status);
  }));
  if (status.problems().empty()) return absl::OkStatus();
  return FoundFault("needs attention; docs/operations.md has the runbooks");
}

}  // namespace

Command StatusCommand() {
  return {.name = "status",
          .summary = "See whether delivery is moving and, if not, why.",
          .parameters = ConnectionParameters(kAdminAddress),
          .run = RunStatus,
          .examples =
              "postern status\n"
              "postern status --json | jq .problems",
          .is_check = true};
}

}  // namespace postern::cli
