#include "services/admin/history/scan.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "libs/common/domain/access/redact.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/event_log/findings.h"
#include "libs/common/store/queue/measure.h"

namespace postern::admin {
namespace {

using deliveries::StoredDelivery;
using event_log::StoredEvent;
using v1::Delivery;

// A queue up to this long is sorted whole, in a few milliseconds.
constexpr int kShortQueue = 20'000;

// The smallest index that holds every match. A tenant's key keeps to its own
// events, so that neither its tokens nor its speed depend on other tenants.
event_log::Index EventIndexFor(const Filter& filter) {
  using event_log::Index;
  if (filter.confined()) return Index::kTenant;
  if (filter.Wants(v1::Event::RELAYED) || filter.Wants(v1::Event::DISCARDED))
    return filter.tenant.empty() ? Index::kAll : Index::kTenant;
  return filter.Wants(v1::Event::SCHEDULED) || filter.Wants(v1::Event::WAITING)
             ? Index::kUnrelayed
             : Index::kDeadLetters;
}

// The indexes that between them hold every match.
deliveries::Indexes DeliveryIndexesFor(const Filter& filter) {
  if (filter.Wants(Delivery::DELIVERED)) return {};
  return {.all = false,
          .exhausted = filter.Wants(Delivery::EXHAUSTED),
          .unsettled = filter.Wants(Delivery::PENDING) ||
                       filter.Wants(Delivery::FAILED)};
}

absl::Status NoSuchEvent(const EventId& id) {
  return absl::NotFoundError(
      fmt::format("id: there is no event {}; its transaction may not have "
                  "committed, or it may be waiting in a source, pruned or in "
                  "another environment",
                  id.ToString()));
}

}  // namespace

absl::StatusOr<std::vector<Position>> WalkEvents(
    db::Transaction& tx, const Filter& filter, Order order,
    const std::optional<Position>& after, int limit) {
  if (!filter.value.empty())
    return event_log::WalkByValue(tx, filter, filter.value, after, limit);
  if (!filter.idempotency_key.empty())
    return event_log::WalkByKey(tx, filter, filter.idempotency_key, after,
                                limit);
  return order == Order::kOldestFirst
             ? event_log::WalkOldestFirst(tx, filter, after, limit)
             : event_log::WalkNewestFirst(tx, filter, EventIndexFor(filter),
                                          after, limit);
}

absl::StatusOr<std::vector<Position>> WalkEndpoint(db::Transaction& tx,
                                                   const Filter& filter,
                                                   EndpointId endpoint,
                                                   Order order, int64_t after,
                                                   int limit) {
  return deliveries::WalkEndpoint(tx, endpoint, filter.lowest,
                                  DeliveryIndexesFor(filter), order, after,
                                  limit);
}

absl::StatusOr<std::vector<Position>> WalkDeliveries(
    db::Transaction& tx, const Filter& filter,
    const std::optional<Position>& after, int limit) {
  const Position below =
      after && after->event < filter.beyond ? *after : Position{filter.beyond};
  // As with events, a tenant's key keeps to its own.
  deliveries::Indexes indexes =
      filter.confined() ? deliveries::Indexes() : DeliveryIndexesFor(filter);
  if (indexes.unsettled) {
    ASSIGN_OR_RETURN(const bool is_short,
                     queue::IsShorterThan(tx, kShortQueue));
    if (!is_short) indexes = {};
  }
  return indexes.all && !filter.tenant.empty()
             ? deliveries::WalkTenant(tx, filter.environment, filter.tenant,
                                      filter.lowest, below, limit)
             : deliveries::WalkByEvent(tx, filter.lowest, below, indexes,
                                       limit);
}

absl::StatusOr<std::vector<StoredEvent>> MatchEvents(
    db::Transaction& tx, const Filter& filter,
    std::span<const Position> positions) {
  ASSIGN_OR_RETURN(std::vector<StoredEvent> found,
                   event_log::Read(tx, positions));
  std::erase_if(
      found, [&](const StoredEvent& event) { return !filter.Passes(event); });
  return found;
}

absl::StatusOr<std::vector<StoredDelivery>> MatchDeliveries(
    db::Transaction& tx, const Filter& filter,
    std::span<const Position> positions) {
  std::vector<Position> wanted;
  std::ranges::copy_if(
      positions, std::back_inserter(wanted), [&](const Position& position) {
        return filter.Covers(position.event) &&
               (filter.endpoint == 0 || filter.endpoint == position.endpoint);
      });
  ASSIGN_OR_RETURN(std::vector<StoredDelivery> found,
                   deliveries::Read(tx, wanted));
  std::erase_if(found, [&](const StoredDelivery& delivery) {
    return !filter.Passes(delivery);
  });
  return found;
}

absl::StatusOr<StoredEvent> FindEvent(db::Transaction& tx, const Filter& filter,
                                      const std::string& id) {
  Position position;
  ASSIGN_OR_RETURN(position.event, Annotate("id", EventId::Parse(id)));
  ASSIGN_OR_RETURN(const auto found, MatchEvents(tx, filter, {&position, 1}));
  if (found.empty()) return NoSuchEvent(position.event);
  return found.front();
}

absl::StatusOr<StoredDelivery> FindDelivery(db::Transaction& tx,
                                            const Filter& filter,
                                            const DeliveryId& id) {
  const Position event{id.event};
  ASSIGN_OR_RETURN(const auto positions,
                   deliveries::Locate(tx, {&event, 1}, id.endpoint));
  ASSIGN_OR_RETURN(const auto found, MatchDeliveries(tx, filter, positions));
  if (found.empty())
    return absl::NotFoundError("id: there is no delivery " + id.ToString());
  return found.front();
}

absl::StatusOr<v1::Event> ShowEvent(db::Transaction& tx, const Call& call,
                                    const StoredEvent& event,
                                    bool with_payload) {
  ASSIGN_OR_RETURN(std::optional<v1::Event> shown,
                   event_log::Show(tx, event, with_payload));
  if (!shown) return NoSuchEvent(event.id);
  access::Redact(call.caller, *shown);
  return *std::move(shown);
}

absl::StatusOr<Delivery> ShowDelivery(db::Transaction& tx, const Call& call,
                                      const StoredDelivery& delivery,
                                      int most_attempts) {
  ASSIGN_OR_RETURN(Delivery shown,
                   deliveries::Show(tx, delivery, most_attempts));
  access::Redact(call.caller, delivery.endpoint_resource(), shown);
  return shown;
}

}  // namespace postern::admin
