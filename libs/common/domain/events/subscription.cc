#include "libs/common/domain/events/subscription.h"

#include <algorithm>

#include "libs/common/domain/events/stored.h"
#include "libs/common/domain/events/types.h"
#include "libs/common/domain/tenant.h"

namespace postern::events {

bool Subscription::Subscribes(std::string_view type) const {
  return std::ranges::any_of(types, [&](const std::string& pattern) {
    return TypeMatches(pattern, type);
  });
}

bool Subscription::Gets(const Summary& event) const {
  return Subscribes(event.type) && Includes(only_types, event.type) &&
         Hears(channels, event.channels);
}

std::vector<const Subscription*> Subscriptions::Match(
    const Summary& event) const {
  const std::string_view tenant_key = event.tenant_key;
  std::vector<const Subscription*> matches;
  for (const std::string_view key : {tenant_key, EnvironmentOf(tenant_key)}) {
    for (auto [at, end] = by_tenant_key_.equal_range(key); at != end; ++at) {
      if (at->second.Gets(event)) matches.push_back(&at->second);
    }
  }
  return matches;
}

}  // namespace postern::events
