#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

#include "libs/common/domain/events/subscription.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/endpoints/endpoints.h"

namespace postern::endpoints {

// The endpoints of some tenants, and the all_tenants endpoints of their
// environments. Deleted and disabled ones are left out.
absl::StatusOr<events::Subscriptions> LoadSubscriptions(
    db::Transaction& tx, std::set<std::string_view> tenant_keys);

absl::StatusOr<events::Subscription> SubscriptionOf(db::Transaction& tx,
                                                    const Record& record);

// Endpoints that subscribe alike.
struct Subscribers {
  // It has only `types`.
  events::Subscription subscription;
  bool customer_types_only = false;
  int64_t count = 0;
  std::vector<EndpointId> oldest;
};

// All of an environment's subscribers, with the `oldest` of each group by name.
absl::StatusOr<std::vector<Subscribers>> GroupSubscribers(
    db::Transaction& tx, std::string_view environment, int oldest);

}  // namespace postern::endpoints
