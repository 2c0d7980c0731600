#include "services/admin/history/filter.h"

#include <algorithm>
#include <ranges>

#include "libs/common/domain/events/types.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/catalog/catalog.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "postern/v1/delivery.pb.h"
#include "services/admin/endpoints/lookup.h"

namespace postern::admin {
namespace {

EventId Successor(EventId id) {
  for (char& byte : std::views::reverse(id.bytes)) {
    byte = static_cast<char>(byte + 1);
    if (byte != 0) break;
  }
  return id;
}

}  // namespace

absl::StatusOr<Filter> Filter::For(db::Transaction& tx, const Call& call,
                                   access::Action action) {
  Filter filter;
  filter.caller_ = &call.caller;
  filter.action_ = action;
  filter.environment = call.caller.environment();
  filter.tenant = call.caller.tenant();
  filter.beyond = EventId::FirstAt(absl::InfiniteFuture());
  ASSIGN_OR_RETURN(filter.customer_types_,
                   catalog::CustomerTypes(tx).If(
                       access::IsCustomer(call.caller), filter.environment));
  return filter;
}

absl::Status Filter::Search(const v1::ListEventsRequest& request) {
  constexpr size_t kSoughtBytes = 255;
  RETURN_IF_ERROR(
      CheckText("idempotency_key", request.idempotency_key(), kSoughtBytes));
  RETURN_IF_ERROR(
      CheckText("ordering_key", request.ordering_key(), kSoughtBytes));
  RETURN_IF_ERROR(CheckText("value", request.value(), kSoughtBytes));
  RETURN_IF_ERROR(CheckText("contains", request.contains(), kSoughtBytes));
  idempotency_key = request.idempotency_key();
  ordering_key = request.ordering_key();
  value = Trim(request.value());
  if (value.empty() && !request.value().empty())
    return Invalid("value: is only white space");
  if (value.empty() || idempotency_key.empty()) return absl::OkStatus();
  return Invalid("value: give either this or idempotency_key");
}

void Filter::Within(const Period& period) {
  lowest = std::max(lowest, EventId::FirstAt(period.since));
  beyond = std::min(beyond, EventId::FirstAt(period.until));
}

bool Filter::Passes(const event_log::StoredEvent& event) const {
  return Asks(TenantOf(event.tenant_key), event.type, event.state) &&
         (ordering_key.empty() || ordering_key == event.ordering_key) &&
         (channel.empty() || events::Hears({&channel, 1}, event.channels)) &&
         access::May(*caller_, access::Action::kRead, ResourceOf(event));
}

bool Filter::Passes(const deliveries::StoredDelivery& delivery) const {
  const access::Delivery resource{
      delivery.endpoint_resource(),
      {events::Includes(customer_types_, delivery.type)},
      delivery.exhausted_reason == v1::Delivery::DISCARDED};
  return Asks(delivery.tenant, delivery.type, delivery.state) &&
         access::May(*caller_, access::Action::kRead, resource) &&
         access::May(*caller_, action_, resource.endpoint);
}

access::Event Filter::ResourceOf(const event_log::StoredEvent& event) const {
  access::Event resource{event.tenant_key,
                         {events::Includes(customer_types_, event.type)},
                         event.state};
  if (event.type == events::kTestEventType)
    resource.tested = {event.tenant_key, event.tested_kind,
                       event.tested_internal};
  return resource;
}

std::vector<std::string> Filter::AudienceOf(std::string_view tenant) const {
  std::vector keys{TenantKey(environment, tenant)};
  if (!confined()) keys.push_back(environment);
  return keys;
}

bool Filter::Asks(std::string_view event_tenant, std::string_view event_type,
                  int state) const {
  return (tenant.empty() || tenant == event_tenant) &&
         (type.empty() || events::TypeMatches(type, event_type)) &&
         Wants(state);
}

absl::Status Filter::SetType(const std::string& pattern) {
  type = pattern;
  return type.empty() ? absl::OkStatus()
                      : Annotate("type", events::CheckTypePattern(type));
}

absl::Status Filter::SetEndpoint(db::Transaction& tx, const Call& call,
                                 const std::string& id) {
  if (id.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const endpoints::Record record, FindEndpoint(tx, call, id));
  RETURN_IF_ERROR(
      Annotate("endpoint_id", call.Check(action_, record.resource())));
  endpoint = record.id;
  const std::string& owner = record.endpoint.tenant();
  if (owner.empty() || owner == tenant) return absl::OkStatus();
  if (!tenant.empty()) return Invalid("tenant: the endpoint is another's");
  tenant = owner;
  return absl::OkStatus();
}

absl::Status Filter::SetChannel(const std::string& name) {
  channel = name;
  return name.empty() || events::IsTypeName(name)
             ? absl::OkStatus()
             : Invalid("channel: must be 1 to 255 of A-Za-z0-9_.:/-");
}

absl::Status Filter::SetEvent(const std::string& id) {
  if (id.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(lowest, Annotate("event_id", EventId::Parse(id)));
  beyond = Successor(lowest);
  return absl::OkStatus();
}

absl::Status Filter::AddState(int state, int highest) {
  if (state < 1 || state > highest)
    return Invalid("states: {} is not a state", state);
  states.insert(state);
  return absl::OkStatus();
}

}  // namespace postern::admin
