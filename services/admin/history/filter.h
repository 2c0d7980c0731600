#pragma once

#include <absl/status/statusor.h>

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/events/subscription.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/deliveries/search.h"
#include "libs/common/store/event_log/search.h"
#include "postern/v1/key.pb.h"
#include "services/admin/call.h"
#include "services/admin/catalog/catalog.h"
#include "services/admin/paging.h"

namespace postern::admin {

// Which events and deliveries a call is about: those that its caller may act
// on, narrowed by what it asks for. An event's id begins with its time, so a
// span of time is a range of ids.
struct Filter : event_log::Range {
  // All that the caller may do `action` to.
  static absl::StatusOr<Filter> For(
      db::Transaction& tx, const Call& call,
      access::Action action = access::Action::kRead);

  // Also reads whichever of `tenant`, `type`, `endpoint_id`, `event_id`,
  // `channel` and `states` a request has.
  template <typename Request>
  static absl::StatusOr<Filter> From(
      db::Transaction& tx, const Call& call, const Request& request,
      access::Action action = access::Action::kRead);

  // Narrows it by a request's keys and value.
  absl::Status Search(const v1::ListEventsRequest& request);

  // Narrows it to the events that were emitted in a period.
  void Within(const Period& period);

  bool Covers(const EventId& event) const {
    return lowest <= event && event < beyond;
  }
  bool Wants(int state) const {
    return states.empty() || states.contains(state);
  }

  // This tests all but the range and the endpoint.
  bool Passes(const event_log::StoredEvent& event) const;
  // This tests all but the range and the endpoint too.
  bool Passes(const deliveries::StoredDelivery& delivery) const;

  access::Event ResourceOf(const event_log::StoredEvent& event) const;

  // The tenant keys of the endpoints that can get a tenant's events, as far as
  // the caller may see them.
  std::vector<std::string> AudienceOf(std::string_view tenant) const;

  bool confined() const { return access::IsConfined(*caller_); }

  // Each of these, and the range's tenant, means any when it is empty or zero.
  std::string type;
  std::string channel;
  std::string ordering_key;
  std::set<int> states;
  EndpointId endpoint = 0;
  // Only a walk of events, newest first, heeds these two. At most one is set.
  std::string idempotency_key;
  std::string value;

 private:
  Filter() = default;

  bool Asks(std::string_view event_tenant, std::string_view event_type,
            int state) const;
  absl::Status SetType(const std::string& pattern);
  absl::Status SetEndpoint(db::Transaction& tx, const Call& call,
                           const std::string& id);
  absl::Status SetChannel(const std::string& name);
  absl::Status SetEvent(const std::string& id);
  absl::Status AddState(int state, int highest);

  const v1::Key* caller_ = nullptr;
  access::Action action_{};
  // It is read only if the caller has to keep to these.
  events::TypeSet customer_types_;
};

template <typename Request>
absl::StatusOr<Filter> Filter::From(db::Transaction& tx, const Call& call,
                                    const Request& request,
                                    access::Action action) {
  ASSIGN_OR_RETURN(Filter filter, For(tx, call, action));
  ASSIGN_OR_RETURN(filter.tenant, call.Tenant(request.tenant()));
  if constexpr (requires { request.type(); })
    RETURN_IF_ERROR(filter.SetType(request.type()));
  if constexpr (requires { request.endpoint_id(); })
    RETURN_IF_ERROR(filter.SetEndpoint(tx, call, request.endpoint_id()));
  if constexpr (requires { request.event_id(); })
    RETURN_IF_ERROR(filter.SetEvent(request.event_id()));
  if constexpr (requires { request.channel(); })
    RETURN_IF_ERROR(filter.SetChannel(request.channel()));
  if constexpr (requires { request.states(); }) {
    const int highest =
        google::protobuf::GetEnumDescriptor<decltype(request.states(0))>()
            ->value_count() -
        1;
    for (const int state : request.states())
      RETURN_IF_ERROR(filter.AddState(state, highest));
  }
  return filter;
}

}  // namespace postern::admin
