#include "cli/commands/commands.h"
#include "cli/commands/history.h"
#include "postern/v1/delivery.pb.h"
#include "postern/v1/recovery.pb.h"

namespace postern::cli {
namespace {

constexpr Parameter kDeliveryId{"ID", "", "id", "The delivery's id."};
constexpr Parameter kEndpoint{"--endpoint", "ID", "endpoint_id",
                              "Only this endpoint's deliveries."};
constexpr Parameter kTransformAgain{
    "--transform-again", "", "transform_again",
    "Run the endpoint's present transformation, in place of sending the same "
    "bytes.",
    Form::kSwitch};

Command ListDeliveries() {
  const Parameters own{
      kEndpoint,
      {"--event", "ID", "event_id", "Only this event's deliveries."},
      {"--state", "STATE,STATE", "states",
       "Any of pending, failed, delivered and exhausted.", Form::kList}};
  return Rpc<v1::ListDeliveriesRequest, v1::ListDeliveriesResponse>{
      .name = "list",
      .summary = "List deliveries, newest first.",
      .parameters = own + EventFilter() + Paging(),
      .view = Table({"id", "sequence", "type", "state", "attempt_count",
                     "next_attempt_at", "endpoint_id", "attempts.status_code"}),
      .examples =
          "postern deliveries list --endpoint ID\n"
          "postern deliveries list --state failed,exhausted --since 6h",
      .call = CallUntilFull};
}

Command Replay() {
  const Parameters own{
      kEndpoint,
      {"--state", "STATE,STATE", "states",
       "Any of exhausted, failed and delivered. Default: exhausted.",
       Form::kList},
      {"--skip-discarded", "", "skip_discarded",
       "Leave out what an operator has discarded.", Form::kSwitch},
      kTransformAgain};
  return InSteps(Rpc<v1::ReplayDeliveriesRequest, v1::ReplayDeliveriesResponse>{
      .name = "replay",
      .summary = "Retry every delivery that matches.",
      .parameters = own + EventFilter() + Parameters{kDryRun},
      .examples =
          "postern deliveries replay --endpoint ID --since 2d --dry-run\n"
          "postern deliveries replay --tenant acme --state failed,exhausted"});
}

}  // namespace

Command DeliveryCommands() {
  return {
      .name = "deliveries",
      .summary = "See what was sent and what came back, and send it again.",
      .subcommands =
          {
              ListDeliveries(),
              Rpc<v1::GetDeliveryRequest, v1::Delivery>{
                  "get", "Show a delivery and its attempts.", {kDeliveryId}},
              Rpc<v1::RetryDeliveryRequest, v1::Delivery>{
                  "retry",
                  "Send a delivery again now, with the same id and body.",
                  {kDeliveryId, kTransformAgain}},
              Replay(),
          },
      .examples =
          "postern deliveries list --state exhausted\n"
          "postern deliveries get ID\n"
          "postern deliveries retry ID"};
}

}  // namespace postern::cli
