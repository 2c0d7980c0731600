#include "cli/commands/keys.h"

#include <optional>
#include <string>
#include <string_view>

#include "cli/commands/commands.h"
#include "cli/commands/rpc.h"
#include "libs/common/domain/access/keys.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/api_keys/api_keys.h"
#include "libs/common/store/audit_log/append.h"
#include "libs/common/store/migrations/migrate.h"
#include "postern/v1/audit.pb.h"

namespace postern::cli {
namespace {

absl::Status Grant(std::string_view preset, v1::Key& key) {
  ASSIGN_OR_RETURN(const auto permissions,
                   Annotate("--preset", access::PresetPermissions(
                                            preset, !key.tenant().empty())));
  for (const auto permission : permissions) key.add_permissions(permission);
  return absl::OkStatus();
}

absl::Status Bootstrap(const Arguments& arguments) {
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
  return preset ? Grant(*preset, *request.mutable_key()) : absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Key> BootstrapKey(db::Database& db, v1::Key key) {
  if (key.environment().empty()) key.set_environment("default");
  RETURN_IF_ERROR(Grant("admin", key));
  // Whoever can reach the database can do this much already.
  key.add_permissions(v1::Key::OPERATE_INSTALLATION);
  RETURN_IF_ERROR(migrations::CheckSchema(db));
  return db.Transact([&](db::Transaction& tx) -> absl::StatusOr<v1::Key> {
    ASSIGN_OR_RETURN(v1::Key made, api_keys::Create(tx, key));
    v1::AuditEntry entry;
    entry.set_scope(std::string(audit::kEnvironmentScope));
    entry.set_actor("database");
    entry.set_action("postern.key.create");
    entry.set_target(made.id());
    RETURN_IF_ERROR(
        audit_log::Append(tx, nullptr, made.environment(), "", {&entry, 1})
            .status());
    return made;
  });
}

Command PortalCommands() {
  return {
      .name = "portal",
      .summary = "Let customers manage their own endpoints.",
      .subcommands = {Rpc<v1::CreatePortalLinkRequest, v1::PortalLink>{
          "link",
          "Print a short-lived link to one tenant's portal.",
          {{"--tenant", "TENANT", "tenant", "Whose portal it opens."},
           {"--lifetime", "DURATION", "lifetime", "Up to 24h. Default: 1h."}}}},
      .examples = "postern portal link --tenant acme --lifetime 15m"};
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
