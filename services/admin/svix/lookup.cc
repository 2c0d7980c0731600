#include "services/admin/svix/lookup.h"

#include <array>
#include <limits>
#include <optional>
#include <utility>

#include "libs/common/domain/access/redact.h"
#include "libs/common/domain/events/types.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/domain/svix/convert.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/tenants/tenants.h"
#include "services/admin/endpoints/lookup.h"
#include "services/admin/history/scan.h"

namespace postern::admin {

absl::StatusOr<v1::Tenant> FindApplication(db::Transaction& tx,
                                           const Call& call,
                                           const std::string& name) {
  if (!CheckText("", name, kMaxTenantBytes).ok())
    return svix::NoSuchApplication(name);
  ASSIGN_OR_RETURN(const auto found,
                   tenants::Resolve(tx, std::array{TenantKey(
                                            call.caller.environment(), name)}));
  if (found.empty()) return svix::NoSuchApplication(name);
  ASSIGN_OR_RETURN(std::optional<v1::Tenant> tenant,
                   tenants::Read(tx, found.begin()->second));
  if (!tenant ||
      !call.May(access::Action::kRead, access::Registration{tenant->id()}))
    return svix::NoSuchApplication(name);
  return *std::move(tenant);
}

absl::Status KeepApplication(db::Transaction& tx, const Call& call,
                             const std::string& tenant) {
  ASSIGN_OR_RETURN(
      const bool exists,
      tenants::Keep(tx, TenantKey(call.caller.environment(), tenant)));
  return exists ? absl::OkStatus() : svix::NoSuchApplication(tenant);
}

absl::StatusOr<AppView> AppView::Open(db::Transaction& tx, const Call& call,
                                      const std::string& name) {
  ASSIGN_OR_RETURN(const v1::Tenant tenant, FindApplication(tx, call, name));
  ASSIGN_OR_RETURN(Filter filter, Filter::For(tx, call));
  filter.tenant = tenant.id();
  return AppView{tx, call, TenantKey(filter.environment, tenant.id()),
                 std::move(filter)};
}

absl::StatusOr<endpoints::Record> AppView::FindEndpoint(
    const std::string& name) const {
  absl::Status missing = absl::NotFoundError(
      fmt::format("the application has no endpoint \"{}\"", Printable(name)));
  RETURN_IF_ERROR(CheckText("endpoint_id", name, 256));
  std::optional<EndpointId> id;
  if (name.starts_with(kEndpointPrefix)) {
    ASSIGN_OR_RETURN(id, endpoints::FindImported(tx, tenant_key, name));
  }
  if (!id &&
      call.May(access::Action::kRead, access::EndpointField{"external_id"})) {
    ASSIGN_OR_RETURN(id, endpoints::FindByExternalId(tx, tenant_key, name));
  }
  absl::StatusOr<endpoints::Record> record =
      ReadEndpoint(id.value_or(ParseEndpointId(name).value_or(0)));
  if (absl::IsNotFound(record.status()) ||
      (record.ok() && record->state.deleted))
    return missing;
  return record;
}

absl::StatusOr<endpoints::Record> AppView::ReadEndpoint(EndpointId id) const {
  ASSIGN_OR_RETURN(std::optional<endpoints::Record> record,
                   ReadVisible(tx, call, id));
  if (!record || !Has(record->resource())) return NoSuchEndpoint(id);
  return *std::move(record);
}

absl::StatusOr<svix::Endpoint> AppView::ShowEndpoint(EndpointId id) const {
  ASSIGN_OR_RETURN(endpoints::Record record, ReadEndpoint(id));
  access::Redact(call.caller, record.resource(), record.endpoint);
  return svix::FromEndpoint(record.endpoint);
}

absl::StatusOr<event_log::StoredEvent> AppView::FindMessage(
    const std::string& name) const {
  RETURN_IF_ERROR(CheckText("msg_id", name, 256));
  std::vector<Position> candidates;
  if (const absl::StatusOr<EventId> id = EventId::Parse(name); id.ok())
    candidates.push_back({*id});
  ASSIGN_OR_RETURN(const std::optional<EventId> keyed,
                   event_log::FindByKey(tx, filter, name));
  if (keyed) candidates.push_back({*keyed});
  ASSIGN_OR_RETURN(const auto found, MatchMessages(candidates));
  if (!found.empty()) return found.front();
  return absl::NotFoundError(
      fmt::format("the application has no message \"{}\"", Printable(name)));
}

absl::StatusOr<std::vector<event_log::StoredEvent>> AppView::MatchMessages(
    std::span<const Position> positions) const {
  ASSIGN_OR_RETURN(auto found, MatchEvents(tx, filter, positions));
  std::erase_if(found, [](const event_log::StoredEvent& event) {
    return event.type == events::kAuditEventType;
  });
  return found;
}

absl::StatusOr<std::vector<deliveries::StoredDelivery>>
AppView::MatchDeliveries(std::span<const Position> positions) const {
  ASSIGN_OR_RETURN(auto found, admin::MatchDeliveries(tx, filter, positions));
  std::erase_if(found, [&](const deliveries::StoredDelivery& delivery) {
    return !Has(delivery.endpoint_resource());
  });
  return found;
}

absl::StatusOr<std::vector<deliveries::StoredDelivery>> AppView::DeliveriesOf(
    const EventId& event) const {
  ASSIGN_OR_RETURN(const std::vector<Position> positions,
                   deliveries::FindOfEvents(tx, std::array{Position{event}},
                                            std::numeric_limits<int>::max()));
  return MatchDeliveries(positions);
}

bool AppView::Has(const access::Endpoint& endpoint) const {
  return endpoint.tenant_key == tenant_key &&
         endpoint.kind == kinds::Default().number;
}

}  // namespace postern::admin
