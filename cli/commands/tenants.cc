#include "cli/commands/commands.h"
#include "cli/commands/history.h"
#include "cli/commands/rpc.h"
#include "libs/common/platform/status.h"
#include "postern/v1/control.pb.h"
#include "postern/v1/tenant.pb.h"

namespace postern::cli {
namespace {

constexpr Parameter kTenantId{"TENANT", "", "id", "The tenant's id."};

Command SetTenant() {
  return Rpc<v1::SetTenantRequest, v1::Tenant>{
      .name = "set",
      .summary = "Register a tenant, or change what the flags name.",
      .parameters =
          {{"TENANT", "", "tenant.id", kTenantId.help},
           {"--name", "TEXT", "tenant.name", "What people call it.",
            Form::kText},
           {"--uid", "NAME", "tenant.uid", "Its other name in the Svix API.",
            Form::kText},
           {"--metadata", "NAME=VALUE", "tenant.metadata",
            "A note of your own. Repeatable; replaces them all.",
            Form::kRepeated},
           {"--no-metadata", "", "", "Remove all of its metadata.",
            Form::kSwitch},
           {"--contact-email", "ADDRESS", "tenant.contact_email",
            "Whom to tell about its webhooks.", Form::kText},
           {"--rate-limit", "N", "tenant.rate_limit",
            "The most requests a second to all of its endpoints, or off.",
            Form::kValueOrOff}},
      .finish = [](const Arguments& arguments, v1::SetTenantRequest& request) {
        MaskGiven(arguments, "tenant.", *request.mutable_update_mask());
        if (!arguments.IsOn("--no-metadata"))
          return CheckNamesDiffer(arguments, "--metadata");
        request.mutable_update_mask()->add_paths("metadata");
        return arguments.Get("--metadata")
                   ? Invalid(
                         "--no-metadata: cannot be combined with --metadata")
                   : absl::OkStatus();
      }};
}

Command PurgeTenant() {
  return InSteps(Rpc<v1::PurgeTenantRequest, v1::PurgeTenantResponse>{
      .name = "purge",
      .summary = "Erase a tenant's registration, endpoints, events and "
                 "responses, and revoke its keys.",
      .parameters = {{"TENANT", "", "tenant", "The tenant that left."},
                     {"--confirm", "TENANT", "confirm",
                      "The tenant again. A purge cannot be undone."}},
      .finish = [](const Arguments&, v1::PurgeTenantRequest& request) {
        if (request.confirm() == request.tenant()) return absl::OkStatus();
        return Invalid(
            "a purge cannot be undone; to go ahead, repeat the tenant after "
            "--confirm");
      }});
}

}  // namespace

Command TenantCommands() {
  return {.name = "tenants",
          .summary = "Describe, limit and erase tenants.",
          .subcommands =
              {
                  SetTenant(),
                  Rpc<v1::GetTenantRequest, v1::Tenant>{
                      "get", "Show a tenant's registration.", {kTenantId}},
                  Rpc<v1::ListTenantsRequest, v1::ListTenantsResponse>{
                      "list", "List the registered tenants by id.", Paging(),
                      Table({"id", "name", "contact_email", "rate_limit",
                             "application_id", "uid"})},
                  Rpc<v1::DeleteTenantRequest, v1::DeleteTenantResponse>{
                      "delete",
                      "End a registration, and keep the tenant's endpoints and "
                      "events.",
                      {kTenantId},
                      Confirmation("Deleted.")},
                  PurgeTenant(),
              },
          .examples =
              "postern tenants set acme --name 'Acme Ltd' --rate-limit 100\n"
              "postern tenants get acme\n"
              "postern tenants list\n"
              "postern tenants delete acme\n"
              "postern tenants purge acme --confirm acme"};
}

}  // namespace postern::cli
