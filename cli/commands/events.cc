#include <fmt/format.h>

#include <string>

#include "cli/commands/commands.h"
#include "cli/commands/history.h"
#include "cli/terminal.h"
#include "postern/v1/history.pb.h"

namespace postern::cli {
namespace {

constexpr Parameter kEventId{"ID", "", "id", "The event's id."};

std::string Explanation(const google::protobuf::Message& message) {
  auto response = dynamic_cast<const v1::ExplainEventResponse&>(message);
  for (v1::Verdict& verdict : *response.mutable_verdicts()) {
    if (!verdict.attempt_url().empty()) verdict.set_url(verdict.attempt_url());
  }
  return fmt::format(
      "The event is {}.\n\n{}", Escape(response.summary()),
      response.verdicts().empty() && response.next_page_token().empty()
          ? "No endpoint could get it. An event goes to its tenant's "
            "endpoints, and to those\nmade with --all-tenants; see `postern "
            "endpoints list`.\n"
          : Table({"endpoint_id", "url", "reason", "detail"})(response));
}

Command ListEvents() {
  const Parameters own{
      {"--endpoint", "ID", "endpoint_id",
       "Only events with a delivery to this endpoint."},
      {"--channel", "NAME", "channel", "Only events that have this channel."},
      {"--idempotency-key", "KEY", "idempotency_key",
       "Only events that have this key."},
      {"--value", "TEXT", "value",
       "Only events that have this value at one of their type's search "
       "pointers."},
      {"--ordering-key", "KEY", "ordering_key",
       "Only events that have this ordering key. It scans."},
      {"--contains", "TEXT", "contains",
       "Only events whose payload has this text. It scans."},
      {"--state", "STATE,STATE", "states",
       "Any of scheduled, waiting, dead-lettered, relayed and discarded.",
       Form::kList}};
  return Rpc<v1::ListEventsRequest, v1::ListEventsResponse>{
      .name = "list",
      .summary = "List events, newest first.",
      .parameters = own + EventFilter() + Paging(),
      .view = Table({"id", "created_at", "type", "tenant", "state"}),
      .examples =
          "postern events list --tenant acme --type 'invoice.*' --since 1h\n"
          "postern events list --state scheduled --json",
      .call = CallUntilFull};
}

}  // namespace

Command EventCommands() {
  return {.name = "events",
          .summary = "See what was emitted and what became of it.",
          .subcommands =
              {
                  ListEvents(),
                  Rpc<v1::GetEventRequest, v1::Event>{
                      "get",
                      "Show an event, with its redacted fields masked.",
                      {kEventId}},
                  Rpc<v1::ExplainEventRequest, v1::ExplainEventResponse>{
                      "explain",
                      "Say for each endpoint why an event has not arrived.",
                      Parameters{
                          {"ID", "", "id", "An event's id, or a delivery's."}} +
                          Paging(),
                      Explanation},
              },
          .examples =
              "postern events list --tenant acme --since 1h\n"
              "postern events get ID --json | jq -r .payload\n"
              "postern events explain ID"};
}

}  // namespace postern::cli
