#include "libs/common/domain/tenant.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "libs/common/platform/status.h"

namespace postern {

absl::Status CheckEnvironment(std::string_view environment) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '-';
  };
  if (!environment.empty() && environment.size() <= 63 &&
      std::ranges::all_of(environment, allowed)) {
    return absl::OkStatus();
  }
  return Invalid("environment: must be 1 to 63 of A-Za-z0-9_.-");
}

std::string TenantKey(std::string_view environment, std::string_view tenant) {
  return fmt::format("{}/{}", environment, tenant);
}

std::string_view EnvironmentOf(std::string_view tenant_key) {
  return tenant_key.substr(0, tenant_key.find('/'));
}

std::string_view TenantOf(std::string_view tenant_key) {
  const size_t slash = tenant_key.find('/');
  return slash == std::string_view::npos ? std::string_view()
                                         : tenant_key.substr(slash + 1);
}

}  // namespace postern
