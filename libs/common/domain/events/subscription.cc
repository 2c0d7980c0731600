#include "libs/common/domain/events/subscription.h"

#include <algorithm>

#include "libs/common/domain/events/types.h"
#include "libs/common/domain/tenant.h"

namespace postern::events {

bool Subscription::Subscribes(std::string_view type) const {
  return std::ranges::any_of(types, [&](const std::string& pattern) {
    return TypeMatches(pattern, type);
  });
}

std::vector<const Subscription*> Subscriptions::Match(
    std::string_view tenant_key, std::string_view type) const {
  std::vector<const Subscription*> matches;
  for (const std::string_view key : {tenant_key, EnvironmentOf(tenant_key)}) {
    for (auto [at, end] = by_tenant_key_.equal_range(key); at != end; ++at) {
      if (at->second.Gets(type)) matches.push_back(&at->second);
    }
  }
  return matches;
}

}  // namespace postern::events
