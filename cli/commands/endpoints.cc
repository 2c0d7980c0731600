#include <absl/status/status.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <set>
#include <string>
#include <string_view>

#include "cli/calls.h"
#include "cli/commands/commands.h"
#include "cli/commands/endpoint_flags.h"
#include "cli/commands/endpoint_recovery.h"
#include "cli/commands/rpc.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "postern/v1/endpoint.pb.h"
#include "postern/v1/endpoint_service.pb.h"
#include "postern/v1/transfer.pb.h"

namespace postern::cli {
namespace {

constexpr Parameter kIdOfEndpoint{"ID", "", "id", "The endpoint's id."};

absl::Status CheckHeadersAndLabels(const Arguments& arguments) {
  std::set<std::string> names;
  for (const std::string_view header : arguments.All("--header")) {
    const std::string_view name = Trim(header.substr(0, header.find(':')));
    if (!names.insert(absl::AsciiStrToLower(ToAbsl(name))).second) {
      return Invalid(
          "--header: {} is given twice; join its values with a comma",
          Printable(name));
    }
  }
  return CheckNamesDiffer(arguments, "--label");
}

absl::Status Finish(const Arguments& arguments, auto& /*request*/) {
  return CheckHeadersAndLabels(arguments);
}

absl::Status FinishUpdate(const Arguments& arguments,
                          v1::UpdateEndpointRequest& request) {
  const Parameters flags = EndpointFlags();
  const auto mask = [&](const Parameter& flag) {
    request.mutable_update_mask()->add_paths(
        std::string(flag.field.substr(flag.field.find('.') + 1)));
  };
  for (const Parameter& flag : flags) {
    if (arguments.Get(flag.name)) mask(flag);
  }
  for (const std::string& name : arguments.All("--reset")) {
    if (name == "oauth2" || name == "tls" || name == "login") {
      request.mutable_update_mask()->add_paths(name);
      continue;
    }
    const auto flag = std::ranges::find(flags, "--" + name, &Parameter::name);
    if (flag == flags.end()) {
      return Invalid("--reset: \"{}\" is not a flag's name, such as rate-limit",
                     Printable(name));
    }
    if (arguments.Get(flag->name)) {
      return Invalid("--reset: {} is also given a value", flag->name);
    }
    mask(*flag);
  }
  if (request.update_mask().paths().empty()) {
    return Invalid("nothing to change; see `postern endpoints update --help`");
  }
  return CheckHeadersAndLabels(arguments);
}

Parameters KeyFlags(std::string_view secret, std::string_view signing_key) {
  return {
      {"--secret", "SECRET", secret,
       "Your own HMAC secret, @FILE or -. Default: a new one.", Form::kSecret},
      {"--signing-key", "KEY", signing_key,
       "Your own whsk_ Ed25519 key, @FILE or -. Default: a new one.",
       Form::kSecret}};
}

Command Create() {
  const Parameters owner{
      {"--tenant", "TENANT", "endpoint.tenant", "Whose events it gets."},
      {"--all-tenants", "", "endpoint.all_tenants",
       "Give it the whole environment's events instead.", Form::kSwitch},
      {"--kind", "KIND", "endpoint.kind",
       "http, sqs, sns, eventbridge, s3, kafka, rabbitmq, pull (no --url), or "
       "email or audit-stream (no --types). Default: http."},
      {"--audit-format", "FORMAT", "endpoint.audit_format",
       "A stream's body: json, splunk-hec, ecs, gelf or cef. Default: json."}};
  return Rpc<v1::CreateEndpointRequest, v1::Endpoint>{
      .name = "create",
      .summary =
          "Register an endpoint and print its secret. Needs --url, --types, "
          "and --tenant or --all-tenants.",
      .parameters = owner + EndpointFlags() +
                    KeyFlags("endpoint.secret", "endpoint.signing_key"),
      .finish = Finish};
}

Command Update() {
  const Parameters own{
      {"ID", "", "endpoint.id", kIdOfEndpoint.help},
      {"--reset", "FLAG,FLAG", "",
       "Return these to their defaults, such as rate-limit,header, or drop all "
       "of oauth2, tls or login.",
       Form::kList}};
  return Rpc<v1::UpdateEndpointRequest, v1::Endpoint>{
      .name = "update",
      .summary = "Change what the flags name, and nothing else.",
      .parameters = own + EndpointFlags(),
      .finish = FinishUpdate};
}

std::string DefaultsView(const google::protobuf::Message& defaults) {
  return defaults.ByteSizeLong() == 0
             ? "The environment has no defaults of its own.\n"
             : Details(defaults);
}

Command GetEndpoint() {
  return Rpc<v1::GetEndpointRequest, v1::Endpoint>{
      .name = "get",
      .summary = "Show an endpoint.",
      .parameters = {{"ID", "", "id", kIdOfEndpoint.help, Form::kValue, false},
                     {"--external-id", "TEXT", "external_id",
                      "Your own name for it, instead of its id."},
                     {"--tenant", "TENANT", "tenant",
                      "With --external-id: whose it is. Leave it out for one "
                      "of all tenants."}},
      .finish = [](const Arguments&, v1::GetEndpointRequest& request) {
        return request.id().empty() && request.external_id().empty()
                   ? Invalid("ID is required, or else --external-id")
                   : absl::OkStatus();
      }};
}

// It takes an endpoint's own flags, so it fills in a new endpoint first.
Command SetDefaults() {
  return {
      "set-defaults",
      "Replace the wire profile and policy that new HTTP endpoints get.",
      PolicyFlags() + WireProfileFlags() + ConnectionParameters(kAdminAddress),
      [](const Arguments& arguments) {
        v1::CreateEndpointRequest given;
        RETURN_IF_ERROR(FillRequest(arguments, given));
        v1::SetEndpointDefaultsRequest request;
        v1::EndpointDefaults& defaults = *request.mutable_defaults();
        defaults.set_allocated_policy(
            given.mutable_endpoint()->release_policy());
        defaults.set_allocated_wire_profile(
            given.mutable_endpoint()->release_wire_profile());
        ASSIGN_OR_RETURN(const Client client,
                         Connect(arguments, kAdminAddress));
        v1::EndpointDefaults stored;
        RETURN_IF_ERROR(client.Call(request, stored));
        return Print(arguments, stored, DefaultsView);
      }};
}

Command ListEndpoints() {
  const Parameters filter{
      {"--tenant", "TENANT", "tenant", "Only this tenant's endpoints."},
      {"--external-id", "TEXT", "external_id",
       "Only those with this external id."},
      {"--label", "NAME=VALUE", "labels",
       "Only those with this label. Repeatable.", Form::kRepeated},
      {"--unhealthy", "", "unhealthy", "Only those that are failing or gone.",
       Form::kSwitch}};
  return Rpc<v1::ListEndpointsRequest, v1::ListEndpointsResponse>{
      .name = "list",
      .summary = "List endpoints, oldest first.",
      .parameters = filter + Paging(),
      .view = Table({"id", "status", "kind", "tenant", "types", "url"}),
      .finish = Finish,
      .call = CallUntilFull};
}

Command RotateSecret() {
  const Parameters own{
      kIdOfEndpoint,
      {"--overlap", "DURATION", "overlap",
       "How long the old keys also sign, or off. Default: 24h.",
       Form::kValueOrOff}};
  return Rpc<v1::RotateEndpointSecretRequest, v1::Endpoint>{
      "rotate-secret", "Replace an endpoint's keys and print the new secret.",
      own + KeyFlags("secret", "signing_key")};
}

Command Preview() {
  const Parameters own{
      {"ID", "", "endpoint_id", "The endpoint whose URL and code to use.",
       Form::kValue, false},
      {"--transformation", "@FILE", "transformation", "The code to try.",
       Form::kDocument},
      {"--template", "NAME", "transformation_template",
       "In place of code: slack, discord or teams."},
      {"--event", "ID", "event_id", "A past event to run it on."},
      {"--type", "TYPE", "type", "Or a type, to run it on its example."},
      {"--payload", "JSON", "payload",
       "With --type, in place of the example: JSON text, @FILE or -.",
       Form::kDocument}};
  return Rpc<v1::PreviewTransformationRequest, v1::TransformationPreview>{
      .name = "preview",
      .summary =
          "Show what a transformation makes of an event, and send nothing.",
      .parameters = own,
      .call = [](const Client& client, const auto& request, auto& preview) {
        RETURN_IF_ERROR(client.Call(request, preview));
        return preview.error().empty()
                   ? absl::OkStatus()
                   : absl::InvalidArgumentError(preview.error());
      }};
}

}  // namespace

Command EndpointCommands() {
  return {
      .name = "endpoints",
      .summary = "Manage where events are sent.",
      .subcommands =
          {
              Create(),
              GetEndpoint(),
              ListEndpoints(),
              Update(),
              Rpc<v1::DeleteEndpointRequest, v1::DeleteEndpointResponse>{
                  "delete",
                  "Delete an endpoint and exhaust what it is still owed.",
                  {kIdOfEndpoint},
                  Confirmation("Deleted.")},
              Rpc<v1::PauseEndpointRequest, v1::Endpoint>{
                  "pause",
                  "Hold deliveries, and keep writing new ones.",
                  {kIdOfEndpoint}},
              Rpc<v1::ResumeEndpointRequest, v1::Endpoint>{
                  "resume",
                  "Make a paused or disabled endpoint active.",
                  {kIdOfEndpoint}},
              Rpc<v1::DisableEndpointRequest, v1::Endpoint>{
                  "disable",
                  "Hold deliveries, and write no new ones.",
                  {kIdOfEndpoint}},
              RotateSecret(),
              Rpc<v1::GetEndpointSecretRequest, v1::EndpointSecret>{
                  "secret",
                  "Print an endpoint's secret. The audit log records it.",
                  {kIdOfEndpoint}},
              Rpc<v1::GetEndpointHealthRequest, v1::EndpointHealth>{
                  "health",
                  "Show an endpoint's failures and breaker.",
                  {kIdOfEndpoint}},
              Rpc<v1::ResetEndpointHealthRequest, v1::EndpointHealth>{
                  "reset-health",
                  "Close the breaker, clear `gone` and forget failures.",
                  {kIdOfEndpoint}},
              ResetAllHealthCommand(),
              TestEndpointCommand(),
              Preview(),
              BackfillCommand(),
              ImportCommand(),
              ExportCommand(),
              Rpc<v1::GetEndpointDefaultsRequest, v1::EndpointDefaults>{
                  "defaults",
                  "Show the wire profile and policy that new HTTP endpoints "
                  "get.",
                  {},
                  DefaultsView},
              SetDefaults(),
          },
      .examples =
          "postern endpoints create --url https://example.com/hooks --types "
          "'invoice.*' --tenant acme\n"
          "postern endpoints create --kind pull --types 'user.*' "
          "--all-tenants\n"
          "postern endpoints list --tenant acme\n"
          "postern endpoints export --output endpoints.jsonl\n"
          "postern endpoints import endpoints.jsonl --dry-run\n"
          "postern endpoints update ID --rate-limit 20 --reset header\n"
          "postern endpoints get ID --json\n"
          "postern endpoints pause ID\n"
          "postern endpoints resume ID\n"
          "postern endpoints disable ID\n"
          "postern endpoints delete ID\n"
          "postern endpoints health ID\n"
          "postern endpoints reset-health ID\n"
          "postern endpoints rotate-secret ID --overlap 1h\n"
          "postern endpoints secret ID\n"
          "postern endpoints defaults\n"
          "postern endpoints set-defaults --bare-payload --max-attempts 8\n"
          "postern endpoints preview ID --transformation @slack.js --type "
          "invoice.paid\n"
          "postern endpoints test ID"};
}

}  // namespace postern::cli
