#include <absl/status/statusor.h>
#include <unistd.h>

#include <string>

#include "cli/commands/commands.h"
#include "cli/config.h"
#include "cli/receiver.h"
#include "cli/request.h"
#include "cli/stop_signal.h"
#include "cli/terminal.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "postern/v1/endpoint.pb.h"
#include "postern/v1/endpoint_service.pb.h"

namespace postern::cli {
namespace {

// Fewer than the receiver has threads, or room in its queue of connections.
constexpr int kMaxInFlight = 4;

std::string Render(const Webhook& webhook, bool json) {
  if (json) {
    return fmt::format("{{\"id\":{},\"body\":{}}}\n", json::Quote(webhook.id),
                       json::Quote(webhook.body));
  }
  return fmt::format("verified {}\n{}\n", Escape(webhook.id),
                     Escape(webhook.body));
}

absl::StatusOr<v1::CreateEndpointRequest> Subscription(
    const Arguments& arguments, const Receiver& receiver) {
  v1::CreateEndpointRequest request;
  RETURN_IF_ERROR(FillRequest(arguments, request));
  v1::Endpoint& endpoint = *request.mutable_endpoint();
  endpoint.set_url(receiver.url());
  endpoint.set_secret(receiver.secret());
  endpoint.set_description("postern listen");
  endpoint.set_all_tenants(endpoint.tenant().empty());
  endpoint.mutable_policy()->set_max_in_flight(kMaxInFlight);
  // An empty profile keeps the environment's default from applying.
  endpoint.mutable_wire_profile();
  // GCC 12 sees an overflow that is not there in the overload for a C string.
  if (endpoint.types().empty()) endpoint.add_types(std::string("*"));
  return request;
}

absl::Status Unsubscribe(const Client& client, const std::string& id) {
  v1::DeleteEndpointRequest request;
  request.set_id(id);
  v1::DeleteEndpointResponse response;
  const absl::Status status = client.Call(request, response);
  if (absl::IsNotFound(status)) return absl::OkStatus();
  return Annotate(
      fmt::format(
          "run `postern endpoints delete {}` later, since it failed now", id),
      status);
}

absl::Status Listen(const Arguments& arguments) {
  StopSignal stop;
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kAdminAddress));
  const auto print = [&](const Webhook& webhook) {
    const bool printed = Write(Render(webhook, arguments.json)).ok();
    // The output is closed, as after `postern listen | head`, so the command
    // stops.
    if (!printed) kill(getpid(), SIGTERM);
    return printed;
  };
  ASSIGN_OR_RETURN(const auto receiver, Receiver::Start(print));
  ASSIGN_OR_RETURN(const auto request, Subscription(arguments, *receiver));
  v1::Endpoint endpoint;
  RETURN_IF_ERROR(Annotate("cannot register a receiver on loopback",
                           client.Call(request, endpoint)));

  Say(fmt::format("Listening on {} as {}. Ctrl-C deletes the endpoint.",
                  receiver->url(), endpoint.id()));
  while (!stop.Wait(absl::Hours(1))) {
  }
  return Unsubscribe(client, endpoint.id());
}

}  // namespace

Command ListenCommand() {
  const Parameters own{
      {"--types", "A,B", "endpoint.types",
       "Exact types or prefixes such as 'invoice.*'. Default: '*'.",
       Form::kList},
      {"--tenant", "TENANT", "endpoint.tenant",
       "Only this tenant's events. Default: all tenants'."},
      {"--ordered", "", "endpoint.ordered",
       "Get one ordering key's events one at a time.", Form::kSwitch}};
  return {"listen",
          "Register a local receiver, then verify and print what arrives.",
          own + ConnectionParameters(kAdminAddress), Listen};
}

}  // namespace postern::cli
