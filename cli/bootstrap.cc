#include "cli/bootstrap.h"

#include <string>

#include "libs/common/domain/access/keys.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/api_keys/api_keys.h"
#include "libs/common/store/audit_log/append.h"
#include "libs/common/store/migrations/migrate.h"
#include "postern/v1/audit.pb.h"

namespace postern::cli {

absl::Status Grant(std::string_view preset, v1::Key& key) {
  ASSIGN_OR_RETURN(const auto permissions,
                   Annotate("--preset", access::PresetPermissions(
                                            preset, !key.tenant().empty())));
  for (const auto permission : permissions) key.add_permissions(permission);
  return absl::OkStatus();
}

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

}  // namespace postern::cli
