#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/deliveries/search.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "libs/common/store/event_log/search.h"
#include "postern/svix/endpoint.pb.h"
#include "postern/v1/tenant.pb.h"
#include "services/admin/call.h"
#include "services/admin/history/filter.h"

namespace postern::admin {

// The tenant that has an application id or a uid. NOT_FOUND unless the caller
// may see it.
absl::StatusOr<v1::Tenant> FindApplication(db::Transaction& tx,
                                           const Call& call,
                                           const std::string& name);

// Keeps the application that is `tenant` from being deleted. What is added to
// it without this could be left to the next one that has its uid.
absl::Status KeepApplication(db::Transaction& tx, const Call& call,
                             const std::string& tenant);

// What the caller may see of one application, within one transaction. That is
// its tenant's events, its HTTP endpoints and their deliveries. Whatever else
// is asked for is NOT_FOUND.
class AppView {
 public:
  static absl::StatusOr<AppView> Open(db::Transaction& tx, const Call& call,
                                      const std::string& name);

  // A live endpoint, by either of its ids or its uid.
  absl::StatusOr<endpoints::Record> FindEndpoint(const std::string& name) const;
  // These two find a deleted one too.
  absl::StatusOr<endpoints::Record> ReadEndpoint(EndpointId id) const;
  absl::StatusOr<svix::Endpoint> ShowEndpoint(EndpointId id) const;

  // An event, by its id or its idempotency key.
  absl::StatusOr<event_log::StoredEvent> FindMessage(
      const std::string& name) const;

  // These two keep the order given.
  absl::StatusOr<std::vector<event_log::StoredEvent>> MatchMessages(
      std::span<const Position> positions) const;
  absl::StatusOr<std::vector<deliveries::StoredDelivery>> MatchDeliveries(
      std::span<const Position> positions) const;

  // All of an event's deliveries.
  absl::StatusOr<std::vector<deliveries::StoredDelivery>> DeliveriesOf(
      const EventId& event) const;

  db::Transaction& tx;
  const Call& call;
  const std::string tenant_key;
  // A list may narrow this.
  Filter filter;

 private:
  bool Has(const access::Endpoint& endpoint) const;
};

// Runs `body(view)` in a transaction, for the request's `app_id`.
template <typename Body,
          typename Outcome = std::invoke_result_t<Body, AppView&>>
Outcome InApplication(const Call& call, const auto& request, const Body& body) {
  return call.db.Transact([&](db::Transaction& tx) -> Outcome {
    ASSIGN_OR_RETURN(AppView view, AppView::Open(tx, call, request.app_id()));
    return body(view);
  });
}

// Postern's id for the endpoint that a request's path names.
absl::StatusOr<std::string> EndpointIdIn(const Call& call,
                                         const auto& request) {
  return InApplication(
      call, request, [&](const AppView& app) -> absl::StatusOr<std::string> {
        ASSIGN_OR_RETURN(const endpoints::Record record,
                         app.FindEndpoint(request.endpoint_id()));
        return record.endpoint.id();
      });
}

}  // namespace postern::admin
