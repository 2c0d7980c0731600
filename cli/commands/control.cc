#include "cli/commands/commands.h"
#include "cli/commands/history.h"
#include "cli/terminal.h"
#include "libs/common/platform/status.h"
#include "postern/v1/control.pb.h"
#include "postern/v1/history.pb.h"

namespace postern::cli {
namespace {

// The API counts an event that does not exist as nothing to discard.
absl::Status WarnOfMissingEvent(const Client& client,
                                v1::DiscardUnsentRequest& request,
                                v1::DiscardUnsentResponse& total) {
  if (request.event_id().empty() || total.events() + total.deliveries() > 0)
    return absl::OkStatus();
  v1::GetEventRequest get;
  get.set_id(request.event_id());
  v1::Event event;
  if (absl::IsNotFound(client.Call(get, event)))
    Say(fmt::format("warning: there is no {} in this key's environment",
                    get.id()));
  return absl::OkStatus();
}

}  // namespace

Command HoldCommands() {
  const Parameters scope{
      {"--tenant", "TENANT", "tenant", "This tenant's endpoints."},
      {"--scope", "SCOPE", "scope",
       "Instead of a tenant: environment or installation."}};
  const Parameters reason{
      {"--reason", "TEXT", "reason", "A note for other operators."}};
  return {
      .name = "holds",
      .summary = "Stop and restart sending, without losing anything.",
      .subcommands =
          {
              Rpc<v1::CreateHoldRequest, v1::Hold>{
                  "create",
                  "Start no more requests, and keep writing deliveries.",
                  scope + reason},
              Rpc<v1::ReleaseHoldRequest, v1::ReleaseHoldResponse>{
                  "release", "End a hold.", scope, Confirmation("Released.")},
              Rpc<v1::ListHoldsRequest, v1::ListHoldsResponse>{
                  "list", "List holds, widest first.", Paging(),
                  Table({"scope", "tenant", "held_at", "reason"})},
          },
      .examples =
          "postern holds create --tenant acme --reason 'migrating until "
          "14:00'\n"
          "postern holds create --scope installation\n"
          "postern holds list\n"
          "postern holds release --tenant acme"};
}

Command DiscardCommand() {
  const Parameters scope{
      {"--endpoint", "ID", "endpoint_id",
       "Only this endpoint's deliveries, and no events."},
      {"--event", "ID", "event_id", "Only this event and its deliveries."},
      {"--all", "", "all", "The whole environment's unsent work.",
       Form::kSwitch}};
  const Parameters consent{
      kDryRun, {"--confirm", "", "confirm", "Really do it.", Form::kSwitch}};
  return InSteps(Rpc<v1::DiscardUnsentRequest, v1::DiscardUnsentResponse>{
      .name = "discard",
      .summary = "Give up on events and deliveries that have not been sent.",
      .parameters = scope + EventFilter() + consent,
      .finish =
          [](const Arguments&, v1::DiscardUnsentRequest& request) {
            if (request.confirm() || request.dry_run()) return absl::OkStatus();
            return Invalid(
                "discarded events are never sent; add --dry-run to count "
                "them, or --confirm to go ahead");
          },
      .examples = "postern discard --tenant acme --type 'import.*' --dry-run\n"
                  "postern discard --endpoint ID --until 1d --confirm",
      .call = WarnOfMissingEvent});
}

}  // namespace postern::cli
