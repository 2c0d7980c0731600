#include <absl/status/status.h>

#include <optional>
#include <string>
#include <string_view>

#include "cli/bootstrap.h"
#include "cli/commands/commands.h"
#include "cli/commands/rpc.h"
#include "cli/config.h"
#include "libs/common/platform/status.h"
#include "postern/v1/audit.pb.h"
#include "postern/v1/endpoint_service.pb.h"
#include "postern/v1/key.pb.h"

namespace postern::cli {
namespace {

absl::Status Bootstrap(const Arguments& arguments) {
  if (FlagOrVariable({}, "--as-tenant"))
    return Invalid(
        "POSTERN_AS_TENANT: is set, but this makes an operator's key; unset "
        "it, or use `postern keys create`");
  v1::Key wanted;
  wanted.set_name("bootstrap");
  RETURN_IF_ERROR(FillRequest(arguments, wanted));
  ASSIGN_OR_RETURN(const auto db, OpenDatabase(arguments));
  ASSIGN_OR_RETURN(const v1::Key key, BootstrapKey(*db, wanted));
  return Print(arguments, key, Details);
}

absl::Status FinishCreate(const Arguments& arguments,
                          v1::CreateKeyRequest& request) {
  const std::optional<std::string> preset = arguments.Get("--preset");
  if (preset.has_value() == arguments.Get("--permissions").has_value()) {
    return Invalid(
        "give either --preset (emit, consume, read or admin) or --permissions");
  }
  v1::Key& key = *request.mutable_key();
  // A preset depends on whether the key is a tenant's.
  if (key.tenant().empty())
    key.set_tenant(FlagOrVariable(arguments, "--as-tenant").value_or(""));
  return preset ? Grant(*preset, key) : absl::OkStatus();
}

}  // namespace

Command PortalCommands() {
  return {
      .name = "portal",
      .summary = "Let customers manage their own endpoints.",
      .subcommands = {Rpc<v1::CreatePortalLinkRequest, v1::PortalLink>{
                          "link",
                          "Print a short-lived link to one tenant's portal.",
                          {{"--tenant", "TENANT", "tenant",
                            "Whose portal it opens."},
                           {"--lifetime", "DURATION", "lifetime",
                            "Up to 24h. Default: 1h."},
                           {"--read-only", "", "read_only",
                            "It can change nothing.", Form::kSwitch}}},
                      Rpc<v1::GetPortalRequest, v1::Portal>{
                          "show", "Show what portals look like and offer."}},
      .examples =
          "postern portal link --tenant acme --lifetime 15m\npostern portal "
          "show"};
}

Command KeyCommands() {
  const Parameters bootstrap{
      {"--environment", "NAME", "environment",
       "The environment that the key works in. Default: default."},
      {"--name", "TEXT", "name", "What the key is for. Default: bootstrap."}};
  const Parameters create{
      {"--name", "TEXT", "key.name", "What the key is for."},
      {"--tenant", "TENANT", "key.tenant", "Confine the key to one tenant."},
      {"--expires-at", "TIME", "key.expires_at",
       "An RFC 3339 time, or a wait like 30d. Default: never."},
      {"--rate-limit", "N", "key.rate_limit",
       "The most calls a second at each replica. Default: no limit."},
      {"--preset", "NAME", "", "emit, consume, read or admin."},
      {"--permissions", "A,B", "key.permissions",
       "Any of emit, consume, read, manage-endpoints, manage-keys, read-audit, "
       "append-audit, operate and "
       "operate-installation.",
       Form::kList}};
  return {
      .name = "keys",
      .summary = "Manage API keys.",
      .subcommands =
          {
              {"bootstrap",
               "Make an operator's key through the database, without another "
               "key.",
               bootstrap + DatabaseParameters(), Bootstrap},
              Rpc<v1::CreateKeyRequest, v1::Key>{
                  .name = "create",
                  .summary = "Make a key and print its secret.",
                  .parameters = create,
                  .finish = FinishCreate},
              Rpc<v1::ListKeysRequest, v1::ListKeysResponse>{
                  "list", "List keys, oldest first.", Paging(),
                  Table({"id", "name", "tenant", "permissions", "expires_at",
                         "revoked_at"})},
              Rpc<v1::RevokeKeyRequest, v1::Key>{
                  "revoke",
                  "Stop a key from working.",
                  {{"ID", "", "id", "The key's id."}}},
          },
      .examples =
          "postern keys bootstrap --environment staging\n"
          "postern keys create --name billing --preset emit\n"
          "postern keys create --tenant acme --preset read --expires-at 30d\n"
          "postern keys list\n"
          "postern keys revoke ID"};
}

}  // namespace postern::cli
