#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/events/types.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/entry_key.h"
#include "libs/common/store/event_log/payloads.h"
#include "libs/common/store/event_log/removal.h"
#include "libs/common/store/event_log/search.h"
#include "libs/common/store/outbox/outbox.h"
#include "libs/common/store/position.h"
#include "libs/common/store/queue/writer.h"
#include "postern/v1/history.pb.h"
#include "services/admin/history/filter.h"
#include "services/admin/history/scan.h"
#include "services/admin/recovery/job.h"
#include "services/admin/recovery/locks.h"
#include "services/admin/recovery/recovery_api.h"

// Events go before deliveries, so one that is relayed meanwhile is still
// caught. Both go newest first, so that no ordering group moves while it is
// being emptied.

namespace postern::admin {
namespace {

using Response = v1::DiscardUnsentResponse;

absl::Status CheckRequest(const v1::DiscardUnsentRequest& request) {
  const bool narrowed = !request.endpoint_id().empty() ||
                        !request.tenant().empty() ||
                        !request.event_id().empty();
  if (narrowed == request.all())
    return Invalid("all: give either this, or an endpoint, tenant or event");
  if (request.confirm() || request.dry_run()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "confirm: is required, since discarded events are never sent; a dry run "
      "counts them first");
}

absl::Status EventStep(db::Transaction& tx, bool dry_run, Filter filter,
                       Job& job, Response& response) {
  filter.states = {v1::Event::SCHEDULED, v1::Event::WAITING,
                   v1::Event::DEAD_LETTERED};
  ASSIGN_OR_RETURN(const std::vector<Position> positions,
                   job.NextEvents(tx, filter, Order::kNewestFirst));
  ASSIGN_OR_RETURN(const auto events, MatchEvents(tx, filter, positions));
  response.set_events(static_cast<int>(events.size()));
  if (dry_run) return absl::OkStatus();

  ASSIGN_OR_RETURN(const std::vector<EventId> withdrawn,
                   outbox::Withdraw(tx, filter.environment, events));
  response.set_events(static_cast<int>(withdrawn.size()));
  job.Changed(response.events());
  RETURN_IF_ERROR(event_log::MarkDiscarded(tx, withdrawn));
  std::vector<EventId> redacted;
  for (const event_log::StoredEvent& event : events) {
    if (event.redacted && std::ranges::count(withdrawn, event.id) > 0)
      redacted.push_back(event.id);
  }
  return event_log::BlankFinished(tx, redacted);
}

absl::Status Recall(db::Transaction& tx, Job& job,
                    std::span<const Position> positions) {
  std::vector<EventId> ids;
  for (const Position& position : positions) ids.push_back(position.event);
  ASSIGN_OR_RETURN(const int recalled, event_log::MarkRecalled(tx, ids));
  job.Changed(recalled);
  return absl::OkStatus();
}

absl::Status DeliveryStep(db::Transaction& tx, const Call& call, bool dry_run,
                          Filter filter, Job& job, Response& response) {
  filter.states = {v1::Delivery::PENDING, v1::Delivery::FAILED};
  ASSIGN_OR_RETURN(std::vector<Position> positions,
                   job.NextDeliveries(tx, filter, Order::kNewestFirst));
  ASSIGN_OR_RETURN(auto deliveries, MatchDeliveries(tx, filter, positions));
  const auto count = [&] {
    // A stream must have no gaps. Deleting it is the way to be rid of its work.
    std::erase_if(deliveries, [](const auto& row) {
      return row.type == events::kAuditEventType;
    });
    response.set_skipped_in_flight(static_cast<int>(std::erase_if(
        deliveries, [](const auto& row) { return row.In(Stage::kLeased); })));
    response.set_deliveries(static_cast<int>(deliveries.size()));
  };
  if (dry_run) {
    count();
    return absl::OkStatus();
  }
  positions = PositionsOf(deliveries);
  ASSIGN_OR_RETURN(queue::Writer writer, LockDeliveries(tx, call, positions));
  ASSIGN_OR_RETURN(deliveries, MatchDeliveries(tx, filter, positions));
  // Emptying one endpoint's queue says nothing against the events.
  if (filter.endpoint == 0)
    RETURN_IF_ERROR(Recall(tx, job, PositionsOf(deliveries)));
  count();
  job.Changed(response.deliveries());
  return DiscardDeliveries(writer, deliveries);
}

// An event that is named is recalled even if nothing is owed for it.
absl::Status RecallNamed(db::Transaction& tx, Filter filter, Job& job,
                         const std::string& id) {
  ASSIGN_OR_RETURN(const EventId event, EventId::Parse(id));
  filter.states = {v1::Event::RELAYED};
  ASSIGN_OR_RETURN(const auto relayed,
                   MatchEvents(tx, filter, std::array{Position{event}}));
  return Recall(tx, job, PositionsOf(relayed));
}

// The filters that were given, for the log.
std::string FiltersText(const v1::DiscardUnsentRequest& request) {
  std::string text;
  const auto add = [&](std::string_view name, const std::string& value) {
    if (!value.empty())
      text += fmt::format(", {} \"{}\"", name, Printable(value));
  };
  add("tenant", request.tenant());
  add("endpoint", request.endpoint_id());
  add("event", request.event_id());
  add("type", request.type());
  return text;
}

}  // namespace

absl::StatusOr<Response> DiscardUnsent(
    const Call& call, const v1::DiscardUnsentRequest& request) {
  RETURN_IF_ERROR(CheckRequest(request));
  auto step = RunStep<Response>(
      call, "delivery.discard", access::Action::kRead, request,
      [&](db::Transaction& tx, const Filter& filter, Job& job,
          Response& response) {
        if (filter.endpoint == 0 && !job.events_done())
          return EventStep(tx, request.dry_run(), filter, job, response);
        RETURN_IF_ERROR(
            DeliveryStep(tx, call, request.dry_run(), filter, job, response));
        if (request.dry_run() || filter.endpoint != 0 ||
            request.event_id().empty())
          return absl::OkStatus();
        return RecallNamed(tx, filter, job, request.event_id());
      });
  if (step.ok() && !request.dry_run() &&
      step->events() + step->deliveries() > 0) {
    spdlog::info("discard: {} gave up {} events and {} deliveries in {}{}",
                 call.caller.id(), step->events(), step->deliveries(),
                 call.caller.environment(), FiltersText(request));
  }
  return step;
}

}  // namespace postern::admin
