#include "services/admin/tenants.h"

#include <absl/strings/escaping.h>
#include <google/protobuf/util/message_differencer.h>

#include <optional>
#include <string>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/access/keys.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/domain/tenants/registration.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/monitoring/releases.h"
#include "libs/common/store/tenants/tenants.h"
#include "services/admin/masks.h"
#include "services/admin/paging.h"

namespace postern::admin {
namespace {

// The key of the tenant that `id` names, if the caller may do `action` to its
// registration.
absl::StatusOr<std::string> KeyFor(const Call& call, access::Action action,
                                   const std::string& id) {
  if (id.empty()) return Invalid("id: is required");
  RETURN_IF_ERROR(CheckText("id", id, kMaxTenantBytes));
  RETURN_IF_ERROR(Annotate("id", call.Check(action, access::Registration{id})));
  return TenantKey(call.caller.environment(), id);
}

absl::Status NotRegistered(const std::string& id) {
  return absl::NotFoundError(
      fmt::format("id: no tenant \"{}\" is registered", Printable(id)));
}

absl::StatusOr<v1::Tenant> FindTenant(db::Transaction& tx,
                                      const std::string& key) {
  ASSIGN_OR_RETURN(const std::optional<v1::Tenant> tenant,
                   tenants::Read(tx, key));
  if (!tenant) return NotRegistered(std::string(TenantOf(key)));
  return *tenant;
}

}  // namespace

absl::StatusOr<v1::Tenant> EditTenant(db::Transaction& tx, const Call& call,
                                      const std::string& id,
                                      const TenantEdit& edit) {
  ASSIGN_OR_RETURN(const std::string key,
                   KeyFor(call, access::Action::kChange, id));
  ASSIGN_OR_RETURN(const bool fresh, tenants::Lock(tx, key));
  ASSIGN_OR_RETURN(const v1::Tenant before, FindTenant(tx, key));
  v1::Tenant tenant = before;
  if (fresh) tenants::NameAfterId(tenant, tx.now());
  RETURN_IF_ERROR(edit(tenant, fresh));
  tenant.set_contact_email(std::string(Trim(tenant.contact_email())));
  RETURN_IF_ERROR(tenants::CheckRegistration(tenant));
  if (google::protobuf::util::MessageDifferencer::Equals(before, tenant))
    return tenant;
  // Whoever sets it can have Postern send mail to anyone.
  if (tenant.contact_email() != before.contact_email())
    RETURN_IF_ERROR(Annotate("contact_email",
                             access::Require(call.caller, v1::Key::OPERATE)));
  if (tenant.rate_limit() > 0 && before.rate_limit() == 0)
    RETURN_IF_ERROR(monitoring::CheckAllUpgraded(tx, "a tenant's rate limit"));
  RETURN_IF_ERROR(tenants::Write(tx, key, tenant));
  RETURN_IF_ERROR(call.Audit(
      tx, {"tenant.set", audit::ScopeOf(id), id,
           fmt::format(R"({{"rate_limit":{}}})", tenant.rate_limit())}));
  return FindTenant(tx, key);
}

absl::StatusOr<v1::Tenant> SetTenant(const Call& call,
                                     const v1::SetTenantRequest& request) {
  const auto edit = [&](v1::Tenant& tenant, bool /*fresh*/) {
    v1::Tenant given = request.tenant();
    if (given.application_id().empty())
      given.set_application_id(tenant.application_id());
    if (given.uid().empty() && request.update_mask().paths().empty())
      given.set_uid(tenant.uid());
    return ApplyMask(
        given, request.update_mask(),
        "id,name,metadata,contact_email,rate_limit,application_id,uid", tenant);
  };
  return call.db.Transact([&](db::Transaction& tx) {
    return EditTenant(tx, call, request.tenant().id(), edit);
  });
}

absl::StatusOr<v1::Tenant> GetTenant(const Call& call,
                                     const v1::GetTenantRequest& request) {
  ASSIGN_OR_RETURN(const std::string key,
                   KeyFor(call, access::Action::kRead, request.id()));
  return call.db.Transact(
      [&](db::Transaction& tx) { return FindTenant(tx, key); });
}

absl::StatusOr<v1::ListTenantsResponse> ListTenants(
    const Call& call, const v1::ListTenantsRequest& request) {
  const std::string& environment = call.caller.environment();
  RETURN_IF_ERROR(
      call.Check(access::Action::kRead, access::Environment{environment}));
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  // A token is the last id of the page before.
  std::string after;
  if (!absl::WebSafeBase64Unescape(request.page_token(), &after) ||
      !IsUtf8(after) || !CheckText("", after, kMaxTenantBytes).ok())
    return BadPageToken();
  ASSIGN_OR_RETURN(std::vector<v1::Tenant> listed,
                   call.db.Transact([&](db::Transaction& tx) {
                     return tenants::List(tx, environment, after, size + 1);
                   }));
  v1::ListTenantsResponse page;
  size_t bytes = 0;
  for (const v1::Tenant& tenant : listed) {
    if (page.tenants_size() == size || bytes > kPageBytes) {
      page.set_next_page_token(
          absl::WebSafeBase64Escape(page.tenants().rbegin()->id()));
      break;
    }
    bytes += (*page.add_tenants() = tenant).ByteSizeLong();
  }
  return page;
}

absl::StatusOr<v1::DeleteTenantResponse> DeleteTenant(
    const Call& call, const v1::DeleteTenantRequest& request) {
  const std::string& id = request.id();
  ASSIGN_OR_RETURN(const std::string key,
                   KeyFor(call, access::Action::kChange, id));
  RETURN_IF_ERROR(call.db.Transact([&](db::Transaction& tx) {
    ASSIGN_OR_RETURN(const bool deleted, tenants::Delete(tx, key));
    if (!deleted) return NotRegistered(id);
    return call.Audit(tx, {"tenant.delete", audit::ScopeOf(id), id});
  }));
  return v1::DeleteTenantResponse();
}

}  // namespace postern::admin
