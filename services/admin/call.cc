#include "services/admin/call.h"

#include <utility>

#include "libs/common/domain/tenant.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/audit_log/append.h"
#include "postern/v1/audit.pb.h"

namespace postern::admin {

absl::StatusOr<std::string> Call::Tenant(const std::string& named) const {
  RETURN_IF_ERROR(CheckText("tenant", named, kMaxTenantBytes));
  return access::TenantFor(caller, named);
}

absl::Status Call::Audit(db::Transaction& tx, Change change) const {
  RETURN_IF_ERROR(ticket.Punch(tx));
  v1::AuditEntry entry;
  entry.set_scope(std::move(change.scope));
  entry.set_actor(caller.id());
  entry.set_actor_label(caller.name());
  entry.set_ip(ip);
  entry.set_action(fmt::format("postern.{}", change.action));
  entry.set_target(std::move(change.target));
  entry.set_context(std::move(change.context));
  return audit_log::Append(tx, &keyring, caller.environment(), caller.id(),
                           {&entry, 1})
      .status();
}

}  // namespace postern::admin
