#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/events/stored.h"
#include "libs/common/domain/events/subscription.h"
#include "libs/common/domain/events/types.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/deliveries/deliveries.h"
#include "libs/common/store/deliveries/search.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "libs/common/store/endpoints/subscriptions.h"
#include "libs/common/store/event_log/insert.h"
#include "libs/common/store/event_log/payloads.h"
#include "libs/common/store/event_log/removal.h"
#include "libs/common/store/event_log/search.h"
#include "libs/common/store/position.h"
#include "libs/common/store/queue/enqueue.h"
#include "libs/common/store/usage/usage.h"
#include "postern/v1/endpoint.pb.h"
#include "postern/v1/history.pb.h"
#include "services/admin/endpoints/lookup.h"
#include "services/admin/history/blocker.h"
#include "services/admin/history/filter.h"
#include "services/admin/history/scan.h"
#include "services/admin/recovery/job.h"
#include "services/admin/recovery/recovery_api.h"

// The ways in which a delivery is written without a fan-out.

namespace postern::admin {
namespace {

using event_log::StoredEvent;

// An endpoint that the caller may have deliveries written for.
absl::StatusOr<endpoints::Record> FindReceiving(db::Transaction& tx,
                                                const Call& call,
                                                const std::string& id) {
  ASSIGN_OR_RETURN(endpoints::Record record, FindEndpoint(tx, call, id));
  RETURN_IF_ERROR(Annotate(
      "endpoint_id", call.Check(access::Action::kSend, record.resource())));
  if (record.state.deleted)
    return absl::FailedPreconditionError(
        "endpoint_id: the endpoint is deleted");
  if (record.endpoint.status() == v1::Endpoint::DISABLED)
    return absl::FailedPreconditionError(
        "endpoint_id: the endpoint is disabled; resume it first");
  return record;
}

std::vector<events::Matched> MatchedTo(const events::Subscription& endpoint,
                                       std::span<const StoredEvent> stored) {
  std::vector<events::Matched> matched;
  for (const StoredEvent& event : stored)
    matched.push_back({event, {&endpoint}});
  return matched;
}

// The events at `positions` that the endpoint should have and has not.
absl::StatusOr<std::vector<StoredEvent>> FindMissing(
    db::Transaction& tx, const Filter& filter,
    const events::Subscription& endpoint, std::span<const Position> positions) {
  // The events are read first, because one that reads as relayed has all its
  // deliveries in view.
  ASSIGN_OR_RETURN(std::vector<StoredEvent> missing,
                   MatchEvents(tx, filter, positions));
  ASSIGN_OR_RETURN(
      const std::vector<Position> existing,
      deliveries::Locate(tx, PositionsOf(missing), endpoint.endpoint));
  std::set<EventId> unwanted;
  for (const Position& delivery : existing) unwanted.insert(delivery.event);
  std::erase_if(missing, [&](const StoredEvent& event) {
    return unwanted.contains(event.id) || events::IsDirectType(event.type) ||
           !endpoint.Gets(event);
  });

  std::vector<events::Matched> matched = MatchedTo(endpoint, missing);
  RETURN_IF_ERROR(event_log::ApplyFilters(tx, matched));
  for (const events::Matched& event : matched) {
    if (event.matches.empty()) unwanted.insert(event.id);
  }
  std::erase_if(missing, [&](const StoredEvent& event) {
    return unwanted.contains(event.id);
  });
  return missing;
}

// Events are locked last, so a race with blanking, discarding or pruning shows
// only once the deliveries are written. It undoes the step, which then runs
// again.
absl::Status WriteMissing(db::Transaction& tx, const Call& call,
                          const events::Subscription& endpoint,
                          const std::vector<StoredEvent>& missing) {
  const std::vector<events::Matched> matched = MatchedTo(endpoint, missing);
  usage::CountBackfilled(tx, matched);
  RETURN_IF_ERROR(queue::Enqueue(tx, call.defaults, matched));

  const std::vector<Position> positions = PositionsOf(missing);
  RETURN_IF_ERROR(event_log::Lock(tx, positions));
  ASSIGN_OR_RETURN(const std::vector<StoredEvent> locked,
                   event_log::Read(tx, positions));
  if (locked.size() == missing.size() &&
      std::ranges::none_of(locked, &StoredEvent::blanked) &&
      std::ranges::none_of(locked, &StoredEvent::recalled))
    return absl::OkStatus();
  return absl::AbortedError(
      "events were blanked, discarded or pruned during this step; repeat it");
}

}  // namespace

absl::StatusOr<v1::BackfillEndpointResponse> BackfillEndpoint(
    const Call& call, const v1::BackfillEndpointRequest& request) {
  if (request.endpoint_id().empty()) return Invalid("endpoint_id: is required");
  const auto step = [&](db::Transaction& tx, Filter filter, Job& job,
                        v1::BackfillEndpointResponse& response) {
    ASSIGN_OR_RETURN(const endpoints::Record record,
                     FindReceiving(tx, call, request.endpoint_id()));
    ASSIGN_OR_RETURN(const events::Subscription endpoint,
                     endpoints::SubscriptionOf(tx, record));
    if (!request.has_since()) return Invalid("since: is required");
    RETURN_IF_ERROR(deliveries::LockForBackfill(tx, record.id));

    filter.states = {v1::Event::RELAYED};
    ASSIGN_OR_RETURN(const std::vector<Position> positions,
                     job.NextEvents(tx, filter, Order::kOldestFirst));
    if (job.events_done()) job.End();
    ASSIGN_OR_RETURN(std::vector<StoredEvent> missing,
                     FindMissing(tx, filter, endpoint, positions));
    const auto drop = [&](auto unfit) {
      return static_cast<int>(std::erase_if(missing, unfit));
    };
    response.set_skipped_discarded(
        drop([](const StoredEvent& event) { return event.recalled; }));
    response.set_skipped_blanked(
        drop([](const StoredEvent& event) { return event.blanked; }));
    response.set_skipped_expired(drop([&](const StoredEvent& event) {
      return HasExpired(call, event, tx.now());
    }));
    response.set_created(static_cast<int>(missing.size()));
    job.Changed(response.created());
    if (missing.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const auto blocker, ReadBlocker(tx, call, record.id));
    if (blocker) *response.mutable_blocker() = *blocker;
    return request.dry_run() ? absl::OkStatus()
                             : WriteMissing(tx, call, endpoint, missing);
  };
  return RunStep<v1::BackfillEndpointResponse>(
      call, "endpoint.backfill", access::Action::kSend, request, step);
}

absl::StatusOr<v1::Delivery> SendTestEvent(
    const Call& call, const v1::SendTestEventRequest& request) {
  return SendDirectly(call, request.endpoint_id(), {});
}

absl::StatusOr<v1::Delivery> SendDirectly(const Call& call,
                                          const std::string& endpoint_id,
                                          event_log::DirectEvent test) {
  return call.db.Transact([&](db::Transaction& tx)
                              -> absl::StatusOr<v1::Delivery> {
    ASSIGN_OR_RETURN(const endpoints::Record record,
                     FindReceiving(tx, call, endpoint_id));
    ASSIGN_OR_RETURN(const events::Subscription endpoint,
                     endpoints::SubscriptionOf(tx, record));
    const std::string& id = record.endpoint.id();
    if (test.payload.empty())
      test.payload = fmt::format(R"({{"endpoint_id":"{}"}})", id);
    ASSIGN_OR_RETURN(const std::vector<EventId> sent,
                     queue::EnqueueDirect(tx, call.defaults, endpoint,
                                          record.state.tenant_key,
                                          events::kTestEventType, {&test, 1}));
    RETURN_IF_ERROR(call.Audit(
        tx, {"endpoint.test", audit::ScopeOf(record.endpoint.tenant()), id}));

    ASSIGN_OR_RETURN(const Filter filter, Filter::For(tx, call));
    ASSIGN_OR_RETURN(const deliveries::StoredDelivery delivery,
                     FindDelivery(tx, filter, {sent.front(), record.id}));
    return ShowWithBlocker(tx, call, delivery);
  });
}

absl::Status SendEvent(const Call& call, const EventId& id,
                       const std::string& endpoint_id) {
  return TransactPatiently(call.db, [&](db::Transaction& tx) {
    ASSIGN_OR_RETURN(const endpoints::Record record,
                     FindReceiving(tx, call, endpoint_id));
    ASSIGN_OR_RETURN(const events::Subscription endpoint,
                     endpoints::SubscriptionOf(tx, record));
    RETURN_IF_ERROR(deliveries::LockForBackfill(tx, record.id));
    ASSIGN_OR_RETURN(const Filter filter, Filter::For(tx, call));
    ASSIGN_OR_RETURN(const StoredEvent event,
                     FindEvent(tx, filter, id.ToString()));
    ASSIGN_OR_RETURN(
        const auto existing,
        deliveries::Locate(tx, std::array{event.where()}, record.id));
    const bool coming = event.state == v1::Event::WAITING ||
                        event.state == v1::Event::SCHEDULED;
    if (!existing.empty() || (coming && endpoint.Gets(event)))
      return absl::OkStatus();
    if (event.state != v1::Event::RELAYED || event.blanked || event.recalled ||
        HasExpired(call, event, tx.now()))
      return absl::FailedPreconditionError(
          "the event is yet to be relayed, or is discarded, blanked or "
          "expired");
    if (!events::Includes(endpoint.only_types, event.type))
      return absl::FailedPreconditionError(
          "the event's type is hidden from the endpoint's customer");
    RETURN_IF_ERROR(WriteMissing(tx, call, endpoint, {event}));
    return call.Audit(
        tx, {"endpoint.send_event", audit::ScopeOf(record.endpoint.tenant()),
             DeliveryId{id, record.id}.ToString()});
  });
}

}  // namespace postern::admin
