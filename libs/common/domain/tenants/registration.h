#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <string>
#include <string_view>

#include "postern/v1/tenant.pb.h"

namespace postern::tenants {

inline constexpr std::string_view kApplicationPrefix = "app_";

// A KSUID after that prefix, as Svix makes them. A later one sorts last.
std::string NewApplicationId(absl::Time now);

// Gives a new registration its aliases. Its own id is one of them.
void NameAfterId(v1::Tenant& tenant, absl::Time now);

// An error names the field.
absl::Status CheckRegistration(const v1::Tenant& tenant);

}  // namespace postern::tenants
