#include "services/admin/catalog/type_use.h"

#include <span>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/endpoints/subscriptions.h"
#include "libs/common/store/usage/usage.h"

namespace postern::admin {
namespace {

constexpr int kMostNamed = 10;

void CountConsumers(std::span<const endpoints::Subscribers> groups,
                    v1::EventType& type) {
  v1::TypeUse& use = *type.mutable_use();
  for (const endpoints::Subscribers& group : groups) {
    if (!group.subscription.Subscribes(type.name()) ||
        (group.customer_types_only && !type.customer_visible()))
      continue;
    use.set_consumer_count(use.consumer_count() + group.count);
    for (const EndpointId id : group.oldest) {
      if (use.consumers_size() < kMostNamed)
        use.add_consumers(FormatEndpointId(id));
    }
  }
  use.set_unconsumed(use.events() > 0 && use.consumer_count() == 0 &&
                     type.no_consumer_reason().empty());
}

}  // namespace

absl::Status AddUse(db::Transaction& tx, const std::string& environment,
                    const v1::ListTypesRequest& request, int limit,
                    TypesByName& types) {
  for (auto& [name, type] : types) type.mutable_use()->set_catalogued(true);
  ASSIGN_OR_RETURN(const auto emitted,
                   usage::CountByType(tx, environment, request.page_token(),
                                      request.name(), limit));
  for (const auto& [name, count] : emitted) {
    types[name].set_name(name);
    types[name].mutable_use()->set_events(count);
  }
  while (std::ssize(types) > limit) types.erase(std::prev(types.end()));

  ASSIGN_OR_RETURN(const auto groups,
                   endpoints::GroupSubscribers(tx, environment, kMostNamed));
  for (auto& [name, type] : types) CountConsumers(groups, type);
  return absl::OkStatus();
}

}  // namespace postern::admin
