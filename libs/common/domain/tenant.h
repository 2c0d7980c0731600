#pragma once

#include <absl/status/status.h>

#include <string>
#include <string_view>

namespace postern {

inline constexpr size_t kMaxTenantBytes = 255;

absl::Status CheckEnvironment(std::string_view environment);

// Names a tenant across environments: the unit of fairness and of matching. An
// all_tenants endpoint has its environment alone as its key.
std::string TenantKey(std::string_view environment, std::string_view tenant);
std::string_view EnvironmentOf(std::string_view tenant_key);
std::string_view TenantOf(std::string_view tenant_key);

}  // namespace postern
