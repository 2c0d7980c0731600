#include <array>
#include <map>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/events/subscription.h"
#include "libs/common/domain/ids.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/deliveries/deliveries.h"
#include "libs/common/store/deliveries/search.h"
#include "libs/common/store/deliveries/transformed.h"
#include "libs/common/store/endpoints/search.h"
#include "libs/common/store/entry_key.h"
#include "libs/common/store/event_log/search.h"
#include "libs/common/store/position.h"
#include "libs/common/store/queue/entry.h"
#include "libs/common/store/queue/writer.h"
#include "services/admin/history/blocker.h"
#include "services/admin/history/filter.h"
#include "services/admin/history/scan.h"
#include "services/admin/recovery/job.h"
#include "services/admin/recovery/locks.h"
#include "services/admin/recovery/recovery_api.h"

namespace postern::admin {
namespace {

using deliveries::StoredDelivery;
using v1::Delivery;

// Deliveries that could go again, and counts of those that cannot.
struct Selection {
  std::vector<StoredDelivery> deliveries;
  std::map<EventId, event_log::StoredEvent> events;
  int blanked = 0;
  int expired = 0;
  int pruned = 0;
  int discarded = 0;
  // Those of `deliveries` that an operator had discarded.
  int revived = 0;
};

// Whether the caller may send a delivery that an operator has discarded. The
// filter has judged its type already.
absl::Status CheckMayRevive(const Call& call, const StoredDelivery& delivery) {
  return call.Check(access::Action::kSend,
                    access::Delivery{.endpoint = delivery.endpoint_resource(),
                                     .type = {.for_customers = true},
                                     .discarded = true});
}

bool WasDiscarded(const StoredDelivery& delivery,
                  const event_log::StoredEvent& event) {
  return !delivery.entry &&
         (event.recalled || delivery.exhausted_reason == Delivery::DISCARDED);
}

// It leaves out deliveries that are on their way already.
absl::StatusOr<Selection> Select(db::Transaction& tx, const Call& call,
                                 std::vector<StoredDelivery> candidates,
                                 bool skip_discarded) {
  Selection selection;
  ASSIGN_OR_RETURN(const auto events,
                   event_log::Read(tx, PositionsOf(candidates)));
  for (const event_log::StoredEvent& event : events)
    selection.events.emplace(event.id, event);
  for (StoredDelivery& delivery : candidates) {
    if (delivery.entry && !delivery.In(Stage::kWaiting)) continue;
    const auto event = selection.events.find(delivery.event);
    if (event == selection.events.end()) {
      ++selection.pruned;
    } else if (event->second.blanked) {
      ++selection.blanked;
    } else if (HasExpired(call, event->second, tx.now())) {
      ++selection.expired;
    } else if (!WasDiscarded(delivery, event->second)) {
      selection.deliveries.push_back(std::move(delivery));
    } else if (skip_discarded || !CheckMayRevive(call, delivery).ok()) {
      ++selection.discarded;
    } else {
      ++selection.revived;
      selection.deliveries.push_back(std::move(delivery));
    }
  }
  return selection;
}

// A failed delivery is still at the front of its ordering group, and stays
// there.
absl::Status EndBackoffs(queue::Writer& writer, const Selection& selection) {
  ASSIGN_OR_RETURN(std::vector<queue::Entry> entries,
                   writer.Take(EntryKeysOf(selection.deliveries)));
  for (queue::Entry& entry : entries) {
    entry.earlier_attempts = entry.attempts;
    writer.Put(std::move(entry), Stage::kReady);
  }
  return absl::OkStatus();
}

// A settled delivery joins the back of its group, with the body format that it
// was created with.
absl::Status Reopen(db::Transaction& tx, queue::Writer& writer,
                    const Selection& selection) {
  std::vector<StoredDelivery> settled = selection.deliveries;
  std::erase_if(settled, [](const StoredDelivery& delivery) {
    return delivery.entry.has_value();
  });
  RETURN_IF_ERROR(deliveries::Reopen(tx, PositionsOf(settled)));

  const auto ids = std::views::keys(writer.states());
  ASSIGN_OR_RETURN(
      const auto summaries,
      endpoints::Summarize(tx, std::vector(ids.begin(), ids.end())));
  std::map<EndpointId, bool> ordered;
  for (const endpoints::Summary& endpoint : summaries)
    ordered[endpoint.id] = endpoint.ordered;

  for (const StoredDelivery& delivery : settled) {
    const events::Subscription subscription{
        .endpoint = delivery.endpoint,
        .ordered = ordered[delivery.endpoint],
        .bare_payload = delivery.bare_payload,
        .event_id_as_id = delivery.event_id_as_id};
    queue::Entry entry = queue::NewEntry(selection.events.at(delivery.event),
                                         subscription, tx.now());
    entry.sequence = delivery.sequence;
    // With a new token, no key from its earlier life names it.
    entry.token = RandomId();
    entry.attempts = entry.earlier_attempts = delivery.attempts;
    writer.Add(std::move(entry));
  }
  return absl::OkStatus();
}

absl::Status Requeue(db::Transaction& tx, queue::Writer& writer,
                     const Selection& selection, bool transform_again) {
  if (transform_again)
    RETURN_IF_ERROR(
        deliveries::TransformAgain(tx, PositionsOf(selection.deliveries)));
  RETURN_IF_ERROR(EndBackoffs(writer, selection));
  RETURN_IF_ERROR(Reopen(tx, writer, selection));
  return writer.Flush();
}

absl::Status CountBlocked(db::Transaction& tx, const Call& call,
                          const Selection& selection,
                          v1::ReplayDeliveriesResponse& response) {
  std::map<EndpointId, int> counts;
  for (const StoredDelivery& delivery : selection.deliveries)
    ++counts[delivery.endpoint];
  for (const auto& [endpoint, count] : counts) {
    ASSIGN_OR_RETURN(const auto blocker, ReadBlocker(tx, call, endpoint));
    if (!blocker) continue;
    response.set_blocked(response.blocked() + count);
    if (!response.has_blocker()) *response.mutable_blocker() = *blocker;
  }
  return absl::OkStatus();
}

absl::Status CheckCanGo(const Selection& selection) {
  if (selection.blanked > 0)
    return absl::FailedPreconditionError(
        "id: its event's redacted fields have been blanked; emit a new event");
  if (selection.expired > 0)
    return absl::FailedPreconditionError("id: its event has expired");
  if (selection.pruned > 0)
    return absl::FailedPreconditionError("id: its event has been pruned");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Delivery> RetryDelivery(
    const Call& call, const v1::RetryDeliveryRequest& request) {
  ASSIGN_OR_RETURN(const DeliveryId id,
                   Annotate("id", DeliveryId::Parse(request.id())));
  return TransactPatiently(
      call.db, [&](db::Transaction& tx) -> absl::StatusOr<Delivery> {
        ASSIGN_OR_RETURN(const Filter filter, Filter::For(tx, call));
        ASSIGN_OR_RETURN(StoredDelivery delivery, FindDelivery(tx, filter, id));
        RETURN_IF_ERROR(Annotate(
            "id",
            call.Check(access::Action::kSend, delivery.endpoint_resource())));
        ASSIGN_OR_RETURN(
            queue::Writer writer,
            LockDeliveries(tx, call, std::array{delivery.where()}));
        ASSIGN_OR_RETURN(delivery, FindDelivery(tx, filter, id));
        if (delivery.endpoint_deleted)
          return absl::FailedPreconditionError("id: its endpoint is deleted");

        ASSIGN_OR_RETURN(const Selection selection,
                         Select(tx, call, {delivery}, false));
        if (selection.discarded > 0)
          return Annotate("id", CheckMayRevive(call, delivery));
        RETURN_IF_ERROR(CheckCanGo(selection));
        RETURN_IF_ERROR(
            Requeue(tx, writer, selection, request.transform_again()));
        if (!selection.deliveries.empty())
          RETURN_IF_ERROR(call.Audit(
              tx,
              {"delivery.retry", audit::ScopeOf(TenantOf(delivery.tenant_key)),
               id.ToString()}));
        ASSIGN_OR_RETURN(delivery, FindDelivery(tx, filter, id));
        return ShowWithBlocker(tx, call, delivery);
      });
}

absl::StatusOr<v1::ReplayDeliveriesResponse> ReplayDeliveries(
    const Call& call, const v1::ReplayDeliveriesRequest& request) {
  const auto step = [&](db::Transaction& tx, Filter filter, Job& job,
                        v1::ReplayDeliveriesResponse& response) {
    if (filter.states.empty()) filter.states = {Delivery::EXHAUSTED};
    if (filter.Wants(Delivery::PENDING))
      return Invalid("states: a pending delivery is on its way already");
    ASSIGN_OR_RETURN(std::vector<Position> positions,
                     job.NextDeliveries(tx, filter, Order::kOldestFirst));
    ASSIGN_OR_RETURN(std::vector<StoredDelivery> found,
                     MatchDeliveries(tx, filter, positions));
    std::optional<queue::Writer> writer;
    if (!request.dry_run()) {
      positions = PositionsOf(found);
      ASSIGN_OR_RETURN(queue::Writer locked,
                       LockDeliveries(tx, call, positions));
      writer.emplace(std::move(locked));
      ASSIGN_OR_RETURN(found, MatchDeliveries(tx, filter, positions));
    }
    // What has settled since the job began may be the work of this very step,
    // if it is being repeated.
    std::erase_if(found, [&](const StoredDelivery& delivery) {
      return delivery.endpoint_deleted ||
             (!delivery.entry && delivery.settled_at >= job.started_at());
    });

    ASSIGN_OR_RETURN(
        const Selection selection,
        Select(tx, call, std::move(found), request.skip_discarded()));
    response.set_replayed(static_cast<int>(selection.deliveries.size()));
    job.Changed(response.replayed());
    response.set_skipped_blanked(selection.blanked);
    response.set_skipped_expired(selection.expired);
    response.set_skipped_pruned(selection.pruned);
    response.set_skipped_discarded(selection.discarded);
    response.set_replayed_discarded(selection.revived);
    RETURN_IF_ERROR(CountBlocked(tx, call, selection, response));
    return writer ? Requeue(tx, *writer, selection, request.transform_again())
                  : absl::OkStatus();
  };
  return RunStep<v1::ReplayDeliveriesResponse>(
      call, "delivery.replay", access::Action::kSend, request, step);
}

}  // namespace postern::admin
