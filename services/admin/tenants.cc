#include "services/admin/tenants.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/monitoring/releases.h"
#include "libs/common/store/tenants/tenants.h"
#include "services/admin/masks.h"
#include "services/admin/paging.h"

namespace postern::admin {
namespace {

constexpr size_t kTextBytes = 255;
constexpr size_t kMetadataBytes = 4 << 10;
constexpr int kHighestRate = 1'000'000;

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

absl::Status CheckAddress(const std::string& address) {
  RETURN_IF_ERROR(CheckText("contact_email", address, kTextBytes));
  const size_t at = address.find('@');
  const auto is_stray = [](char c) {
    return absl::ascii_iscntrl(c) || c == ' ' || c == ',' || c == '<';
  };
  if (address.empty() ||
      (at != 0 && at < address.size() - 1 && at == address.rfind('@') &&
       std::ranges::none_of(address, is_stray)))
    return absl::OkStatus();
  return Invalid("contact_email: must be one address, such as ops@example.com");
}

absl::Status CheckTenant(const v1::Tenant& tenant) {
  RETURN_IF_ERROR(CheckText("name", tenant.name(), kTextBytes));
  RETURN_IF_ERROR(CheckAddress(tenant.contact_email()));
  if (tenant.rate_limit() < 0 || tenant.rate_limit() > kHighestRate)
    return Invalid("rate_limit: must be from 0 to {}", kHighestRate);
  size_t bytes = 0;
  for (const auto& [name, value] : tenant.metadata()) {
    if (name.empty()) return Invalid("metadata: a name is empty");
    bytes += name.size() + value.size();
  }
  if (bytes <= kMetadataBytes) return absl::OkStatus();
  return Invalid("metadata: comes to more than {} bytes", kMetadataBytes);
}

absl::StatusOr<v1::Tenant> FindTenant(db::Transaction& tx,
                                      const std::string& key) {
  ASSIGN_OR_RETURN(const std::optional<v1::Tenant> tenant,
                   tenants::Read(tx, key));
  if (!tenant) return NotRegistered(std::string(TenantOf(key)));
  return *tenant;
}

}  // namespace

absl::StatusOr<v1::Tenant> SetTenant(const Call& call,
                                     const v1::SetTenantRequest& request) {
  const std::string& id = request.tenant().id();
  ASSIGN_OR_RETURN(const std::string key,
                   KeyFor(call, access::Action::kChange, id));
  return call.db.Transact(
      [&](db::Transaction& tx) -> absl::StatusOr<v1::Tenant> {
        ASSIGN_OR_RETURN(const bool fresh, tenants::Lock(tx, key));
        ASSIGN_OR_RETURN(const v1::Tenant before, FindTenant(tx, key));
        v1::Tenant tenant = before;
        RETURN_IF_ERROR(ApplyMask(request.tenant(), request.update_mask(),
                                  "id,name,metadata,contact_email,rate_limit",
                                  tenant));
        tenant.set_contact_email(std::string(Trim(tenant.contact_email())));
        RETURN_IF_ERROR(CheckTenant(tenant));
        if (!fresh &&
            google::protobuf::util::MessageDifferencer::Equals(before, tenant))
          return tenant;
        if (tenant.rate_limit() > 0 && before.rate_limit() == 0)
          RETURN_IF_ERROR(
              monitoring::CheckAllUpgraded(tx, "a tenant's rate limit"));
        RETURN_IF_ERROR(tenants::Write(tx, key, tenant));
        RETURN_IF_ERROR(call.Audit(
            tx, {"tenant.set", audit::ScopeOf(id), id,
                 fmt::format(R"({{"rate_limit":{}}})", tenant.rate_limit())}));
        return FindTenant(tx, key);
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
