#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "libs/common/domain/events/channels.h"
#include "libs/common/domain/events/filters.h"
#include "libs/common/domain/ids.h"

namespace postern::events {

struct Summary;

// Null stands for every type.
using TypeSet = std::shared_ptr<const std::set<std::string, std::less<>>>;

inline bool Includes(const TypeSet& types, std::string_view type) {
  return types == nullptr || types->contains(type);
}

// What fan-out needs to know of an endpoint.
struct Subscription {
  EndpointId endpoint = 0;
  // Patterns, as TypeMatches takes them.
  std::vector<std::string> types;
  bool ordered = false;
  bool bare_payload = false;
  bool event_id_as_id = false;
  // Set if the endpoint has `customer_types_only`.
  TypeSet only_types;
  PayloadFilters filters;
  Channels channels;

  // Whether one of `types` matches.
  bool Subscribes(std::string_view type) const;
  // Whether `only_types` and `channels` allow it too.
  bool Gets(const Summary& event) const;
};

// The endpoints that may want some tenants' events.
class Subscriptions {
 public:
  void Add(std::string_view tenant_key, Subscription subscription) {
    by_tenant_key_.emplace(tenant_key, std::move(subscription));
  }

  // It leaves filters aside, since they need the payload. The results live as
  // long as this does.
  std::vector<const Subscription*> Match(const Summary& event) const;

 private:
  std::multimap<std::string, Subscription, std::less<>> by_tenant_key_;
};

}  // namespace postern::events
