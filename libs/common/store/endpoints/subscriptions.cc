#include "libs/common/store/endpoints/subscriptions.h"

#include <string>
#include <utility>

#include "libs/common/domain/events/filters.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/catalog/catalog.h"
#include "libs/common/store/endpoints/sql.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::endpoints {

absl::StatusOr<events::Subscriptions> LoadSubscriptions(
    db::Transaction& tx, std::set<std::string_view> tenant_keys) {
  for (const std::string_view key : std::set(tenant_keys))
    tenant_keys.insert(EnvironmentOf(key));
  ASSIGN_OR_RETURN(
      auto rows,
      tx.Query(sql::EndpointFindSubscribed{.tenant_keys = tenant_keys}));

  events::Subscriptions subscriptions;
  catalog::CustomerTypes customer_types(tx);
  for (auto& row : rows) {
    v1::WireProfile profile;
    profile.ParseFromString(row.wire_profile);
    ASSIGN_OR_RETURN(events::TypeSet only_types,
                     customer_types.If(row.customer_types_only,
                                       EnvironmentOf(row.tenant_key)));
    subscriptions.Add(row.tenant_key,
                      {.endpoint = row.id,
                       .types = std::move(row.types),
                       .ordered = row.ordered,
                       .bare_payload = profile.bare_payload(),
                       .event_id_as_id = profile.event_id_as_id(),
                       .only_types = std::move(only_types),
                       .filters = events::DecodeFilters(row.filters),
                       .channels = std::move(row.channels)});
  }
  return subscriptions;
}

absl::StatusOr<events::Subscription> SubscriptionOf(db::Transaction& tx,
                                                    const Record& record) {
  const v1::Endpoint& endpoint = record.endpoint;
  ASSIGN_OR_RETURN(events::TypeSet only_types,
                   catalog::CustomerTypes(tx).If(endpoint.customer_types_only(),
                                                 endpoint.environment()));
  return events::Subscription{
      .endpoint = record.id,
      .types = {endpoint.types().begin(), endpoint.types().end()},
      .ordered = endpoint.ordered(),
      .bare_payload = endpoint.wire_profile().bare_payload(),
      .event_id_as_id = endpoint.wire_profile().event_id_as_id(),
      .only_types = std::move(only_types),
      .filters = events::DecodeFilters(events::EncodeFilters(endpoint)),
      .channels = {endpoint.channels().begin(), endpoint.channels().end()}};
}

absl::StatusOr<std::vector<Subscribers>> GroupSubscribers(
    db::Transaction& tx, std::string_view environment, int oldest) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::EndpointGroupByTypes{
                       .environment = environment, .oldest = oldest}));
  return rows.Map([](const auto& row) {
    Subscribers group{.subscription = {.types = row.types},
                      .customer_types_only = row.customer_types_only,
                      .count = row.count};
    for (const std::string& id : row.oldest)
      group.oldest.push_back(std::stoll(id));
    return group;
  });
}

}  // namespace postern::endpoints
