#include "libs/common/domain/access/keys.h"

#include <algorithm>

#include "libs/common/domain/tenant.h"
#include "libs/common/platform/duration.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::access {

using v1::Key;

bool Permits(const Key& key, Key::Permission permission) {
  return std::ranges::count(key.permissions(), permission) > 0;
}

absl::Status Require(const Key& key, Key::Permission permission) {
  if (Permits(key, permission)) return absl::OkStatus();
  return absl::PermissionDeniedError(
      "authorization: this key lacks the permission " +
      Key::Permission_Name(permission));
}

bool SpansTenants(int permission) {
  return permission == Key::OPERATE || permission == Key::OPERATE_INSTALLATION;
}

absl::StatusOr<std::vector<Key::Permission>> PresetPermissions(
    std::string_view preset, bool for_tenant) {
  if (preset == "emit") return std::vector{Key::EMIT};
  if (preset == "consume") return std::vector{Key::CONSUME};
  if (preset == "read") return std::vector{Key::READ};
  if (preset != "admin")
    return Invalid("\"{}\" is not emit, consume, read or admin",
                   Printable(preset));
  std::vector all{Key::EMIT,        Key::CONSUME,
                  Key::READ,        Key::MANAGE_ENDPOINTS,
                  Key::MANAGE_KEYS, Key::READ_AUDIT,
                  Key::APPEND_AUDIT};
  if (!for_tenant) all.push_back(Key::OPERATE);
  return all;
}

absl::Time ExpiryOf(const Key& key) {
  return key.has_expires_at() ? FromProto(key.expires_at())
                              : absl::InfiniteFuture();
}

absl::Status CheckNewKey(const Key& key, absl::Time now) {
  RETURN_IF_ERROR(CheckText("name", key.name(), 255));
  RETURN_IF_ERROR(CheckEnvironment(key.environment()));
  RETURN_IF_ERROR(CheckText("tenant", key.tenant(), kMaxTenantBytes));
  if (key.permissions().empty())
    return Invalid("permissions: needs at least one");
  for (const int permission : key.permissions()) {
    if (permission == Key::PERMISSION_UNSPECIFIED ||
        !Key::Permission_IsValid(permission))
      return Invalid("permissions: {} is not a permission", permission);
    if (!key.tenant().empty() && SpansTenants(permission))
      return Invalid("permissions: a tenant's key cannot have {}",
                     Key::Permission_Name(permission));
  }
  if (key.rate_limit() < 0 || key.rate_limit() > 1'000'000)
    return Invalid("rate_limit: must be from 0 to 1000000");
  const absl::Time expiry = ExpiryOf(key);
  if (key.has_expires_at() &&
      (expiry <= now || expiry > now + kLongestDuration))
    return Invalid("expires_at: must be within the next ten years");
  return absl::OkStatus();
}

}  // namespace postern::access
