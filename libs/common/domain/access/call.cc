#include "libs/common/domain/access/call.h"

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/access/keys.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::access {
namespace {

absl::StatusOr<Caller> Narrow(Caller key,
                              std::span<const std::string_view> tenants) {
  if (tenants.empty()) return key;
  const std::string_view tenant = tenants.front();
  if (std::ranges::count(tenants, tenant) != std::ssize(tenants))
    return Invalid("{}: is given more than once, with different values",
                   kTenantMetadata);
  if (tenant.empty())
    return Invalid("{}: is empty; name a tenant, or leave it out",
                   kTenantMetadata);
  RETURN_IF_ERROR(CheckText(kTenantMetadata, tenant, kMaxTenantBytes));
  if (!IsUtf8(tenant)) return Invalid("{}: is not UTF-8", kTenantMetadata);
  RETURN_IF_ERROR(
      Annotate(kTenantMetadata, Check(*key, Action::kRead, Tenant{tenant})));

  auto narrowed = std::make_shared<v1::Key>(*key);
  narrowed->set_tenant(std::string(tenant));
  auto& permissions = *narrowed->mutable_permissions();
  permissions.erase(
      std::remove_if(permissions.begin(), permissions.end(), SpansTenants),
      permissions.end());
  return narrowed;
}

}  // namespace

absl::StatusOr<Caller> Admit(Caller key, const Call& call) {
  if (call.must_narrow && call.tenants.empty())
    return Invalid("{}: is required with the scheme Narrowed", kTenantMetadata);
  const v1::Access& rule = call.rule;
  if (key->portal() && !rule.portals())
    return absl::PermissionDeniedError(
        "authorization: a portal's token cannot make this call");
  const auto& needed =
      call.all_environments ? rule.for_all_environments() : rule.permissions();
  for (const int permission : needed) {
    RETURN_IF_ERROR(
        Require(*key, static_cast<v1::Key::Permission>(permission)));
    if (!call.tenants.empty() && SpansTenants(permission)) {
      return absl::PermissionDeniedError(fmt::format(
          "{}: this call needs {}, which cannot be narrowed to one tenant",
          kTenantMetadata, v1::Key::Permission_Name(permission)));
    }
  }
  return Narrow(std::move(key), call.tenants);
}

}  // namespace postern::access
