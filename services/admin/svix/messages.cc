#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "libs/common/domain/svix/convert.h"
#include "libs/common/domain/svix/errors.h"
#include "libs/common/platform/status.h"
#include "services/admin/history/scan.h"
#include "services/admin/recovery/recovery_api.h"
#include "services/admin/svix/handlers.h"
#include "services/admin/svix/lookup.h"
#include "services/admin/svix/pager.h"
#include "services/admin/svix/selection.h"

namespace postern::admin {
namespace {

using deliveries::StoredDelivery;
using event_log::StoredEvent;
using MessagePager = Pager<svix::MessagePage>;

// Counting takes a few tenths of a second for so many.
constexpr int64_t kMostCounted = 1'000'000;
constexpr absl::Duration kStatsSpan = absl::Hours(28 * 24);

absl::StatusOr<bool> ScanMessages(const AppView& app,
                                  const SvixSelection& selection,
                                  bool with_content, MessagePager& pager,
                                  int limit) {
  std::optional<Position> after;
  if (!pager.after().empty()) {
    const absl::StatusOr<EventId> id = EventId::Parse(pager.after());
    if (!id.ok()) return BadIterator();
    after = Position{*id};
  }
  ASSIGN_OR_RETURN(const std::vector<Position> positions,
                   WalkEvents(app.tx, app.filter, pager.order(), after, limit));
  ASSIGN_OR_RETURN(const auto events, app.MatchMessages(positions));
  for (const StoredEvent& event : events) {
    if (!selection.Passes(event)) continue;
    RETURN_IF_ERROR(pager.Offer(event.id.ToString(), [&] {
      return ShowMessage(app, event, with_content);
    }));
  }
  if (!positions.empty()) pager.Pass(positions.back().event.ToString());
  return std::ssize(positions) == limit;
}

// The states that a status can stand for, so that a walk takes the smallest
// index.
std::set<int> StatesFor(SvixStatus status) {
  if (status == SvixStatus::kSuccess) return {v1::Delivery::DELIVERED};
  if (status == SvixStatus::kFail || status == SvixStatus::kCanceled)
    return {v1::Delivery::EXHAUSTED};
  return {v1::Delivery::PENDING, v1::Delivery::FAILED};
}

absl::StatusOr<bool> ScanEndpointMessages(
    const AppView& app, EndpointId endpoint, const SvixSelection& selection,
    const svix::ListEndpointMessagesRequest& request, MessagePager& pager,
    int limit) {
  const absl::StatusOr<std::optional<Position>> after =
      ParsePosition(pager.after());
  if (!after.ok()) return BadIterator();
  Filter walked = app.filter;
  if (selection.status) walked.states = StatesFor(*selection.status);
  ASSIGN_OR_RETURN(const std::vector<Position> positions,
                   WalkEndpoint(app.tx, walked, endpoint, pager.order(),
                                after->value_or(Position()).sequence, limit));
  ASSIGN_OR_RETURN(const auto found, app.MatchDeliveries(positions));
  ASSIGN_OR_RETURN(const auto events, selection.EventsOf(app, found));
  for (const StoredDelivery& delivery : found) {
    if (!events.contains(delivery.event) ||
        !selection.Passes(SvixStatusOf(delivery, request.expanded_statuses())))
      continue;
    RETURN_IF_ERROR(pager.Offer(ToToken(delivery.where()), [&] {
      absl::StatusOr<svix::Message> shown = ShowMessage(
          app, events.at(delivery.event), svix::WantsContent(request));
      if (shown.ok()) ShowStatus(delivery, request.expanded_statuses(), *shown);
      return shown;
    }));
  }
  if (!positions.empty()) pager.Pass(ToToken(positions.back()));
  return std::ssize(positions) == limit;
}

absl::StatusOr<deliveries::Tally> CountFor(
    const AppView& app, const svix::GetStatsRequest& request) {
  ASSIGN_OR_RETURN(const endpoints::Record endpoint,
                   app.FindEndpoint(request.endpoint_id()));
  const absl::Time now = app.tx.now();
  const absl::Time until =
      request.has_until() ? FromProto(request.until()) : now;
  const absl::Time since =
      request.has_since() ? FromProto(request.since()) : until - kStatsSpan;
  if (since > until)
    return absl::FailedPreconditionError("since: must not be after until");
  return deliveries::Count(
      app.tx, endpoint.id, std::clamp(since, absl::UnixEpoch(), now),
      std::clamp(until, absl::UnixEpoch(), now), kMostCounted);
}

}  // namespace

absl::StatusOr<svix::MessagePage> SvixListMessages(
    const Call& call, const svix::ListMessagesRequest& request) {
  ASSIGN_OR_RETURN(const auto selection, SvixSelection::Of(request));
  ASSIGN_OR_RETURN(auto pager, MessagePager::For(request, Order::kNewestFirst));
  return InApplication(call, request, [&](AppView& app) {
    app.filter.Within(selection.period);
    return pager.Fill([&](int limit) {
      return ScanMessages(app, selection, svix::WantsContent(request), pager,
                          limit);
    });
  });
}

absl::StatusOr<svix::Message> SvixGetMessage(
    const Call& call, const svix::GetMessageRequest& request) {
  return InApplication(
      call, request, [&](const AppView& app) -> absl::StatusOr<svix::Message> {
        ASSIGN_OR_RETURN(const StoredEvent event,
                         app.FindMessage(request.msg_id()));
        return ShowMessage(app, event, svix::WantsContent(request));
      });
}

absl::StatusOr<svix::Nothing> SvixDeleteMessageContent(
    const Call& call, const svix::DeleteMessageContentRequest& request) {
  ASSIGN_OR_RETURN(const StoredEvent event,
                   InApplication(call, request, [&](const AppView& app) {
                     return app.FindMessage(request.msg_id());
                   }));
  RETURN_IF_ERROR(EraseContent(call, event.id));
  return svix::Nothing();
}

absl::StatusOr<svix::MessagePage> SvixListEndpointMessages(
    const Call& call, const svix::ListEndpointMessagesRequest& request) {
  ASSIGN_OR_RETURN(const auto selection, SvixSelection::Of(request));
  ASSIGN_OR_RETURN(auto pager, MessagePager::For(request, Order::kNewestFirst));
  return InApplication(
      call, request, [&](AppView& app) -> absl::StatusOr<svix::MessagePage> {
        ASSIGN_OR_RETURN(const endpoints::Record endpoint,
                         app.FindEndpoint(request.endpoint_id()));
        app.filter.Within(selection.period);
        return pager.Fill([&](int limit) {
          return ScanEndpointMessages(app, endpoint.id, selection, request,
                                      pager, limit);
        });
      });
}

absl::StatusOr<svix::EndpointPage> SvixListDestinations(
    const Call& call, const svix::ListDestinationsRequest& request) {
  ASSIGN_OR_RETURN(
      auto pager, Pager<svix::EndpointPage>::For(request, Order::kOldestFirst));
  if (!pager.after().empty() && !ParseEndpointId(pager.after()).ok())
    return BadIterator();
  return InApplication(call, request, [&](const AppView& app) {
    return pager.Fill([&](int /*limit*/) -> absl::StatusOr<bool> {
      ASSIGN_OR_RETURN(const StoredEvent event,
                       app.FindMessage(request.msg_id()));
      ASSIGN_OR_RETURN(auto found, app.DeliveriesOf(event.id));
      pager.Arrange(found, [](const StoredDelivery& delivery) {
        return FormatEndpointId(delivery.endpoint);
      });
      for (const StoredDelivery& delivery : found) {
        RETURN_IF_ERROR(pager.Offer(FormatEndpointId(delivery.endpoint), [&] {
          absl::StatusOr<svix::Endpoint> shown =
              app.ShowEndpoint(delivery.endpoint);
          if (shown.ok()) ShowStatus(delivery, /*expanded=*/false, *shown);
          return shown;
        }));
      }
      return false;
    });
  });
}

absl::StatusOr<svix::Stats> SvixGetStats(const Call& call,
                                         const svix::GetStatsRequest& request) {
  const absl::StatusOr<deliveries::Tally> counted =
      InApplication(call, request,
                    [&](const AppView& app) { return CountFor(app, request); });
  if (absl::IsFailedPrecondition(counted.status()))
    return svix::WithCode("invalid_range", counted.status());
  ASSIGN_OR_RETURN(const deliveries::Tally tally, counted);
  svix::Stats stats;
  stats.set_success(tally.delivered);
  stats.set_pending(tally.untried);
  stats.set_sending(tally.tried);
  stats.set_fail(tally.failed);
  stats.set_canceled(tally.discarded);
  return stats;
}

}  // namespace postern::admin
