#include "services/admin/history/history_api.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/deliveries/search.h"
#include "libs/common/store/event_log/search.h"
#include "libs/common/store/position.h"
#include "services/admin/history/blocker.h"
#include "services/admin/history/filter.h"
#include "services/admin/history/request.h"
#include "services/admin/history/scan.h"
#include "services/admin/history/text_search.h"
#include "services/admin/paging.h"

namespace postern::admin {
namespace {

using Positions = std::vector<Position>;

absl::StatusOr<Filter> ListFilter(db::Transaction& tx, const Call& call,
                                  const auto& request) {
  ASSIGN_OR_RETURN(const Period period, Period::Of(request));
  ASSIGN_OR_RETURN(Filter filter, Filter::From(tx, call, request));
  filter.Within(period);
  return filter;
}

// Fills `items` with a page of a list, and returns the next page's token.
//
// `walk(after, limit)` gives the next positions, and `match(positions,
// stopped_at)` the rows there that pass the filter, up to where it may stop
// early. `show(row)` gives a row's message, or NOT_FOUND if it has just been
// pruned.
absl::StatusOr<std::string> FillPage(const auto& request, auto walk, auto match,
                                     auto show, auto& items) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  ASSIGN_OR_RETURN(std::optional<Position> after,
                   ParsePosition(request.page_token()));
  size_t bytes = 0;
  // Most filters fill the page from the first window, so that one is small.
  for (int scanned = 0, limit = size + 1; limit > 1;
       scanned += limit, limit = std::min(4 * limit, kMostScanned - scanned)) {
    ASSIGN_OR_RETURN(const Positions positions, walk(after, limit));
    std::optional<Position> stopped_at;
    ASSIGN_OR_RETURN(const auto rows, match(positions, stopped_at));
    for (const auto& row : rows) {
      if (items.size() == size) return ToToken(*after);
      auto item = show(row);
      if (absl::IsNotFound(item.status())) continue;
      RETURN_IF_ERROR(item.status());
      bytes += item->ByteSizeLong();
      if (bytes > kPageBytes && !items.empty()) return ToToken(*after);
      *items.Add() = *std::move(item);
      after = row.where();
    }
    if (stopped_at) return ToToken(*stopped_at);
    if (std::ssize(positions) < limit) return "";
    after = positions.back();
  }
  return ToToken(*after);
}

}  // namespace

absl::StatusOr<v1::Event> GetEvent(const Call& call,
                                   const v1::GetEventRequest& request) {
  return call.db.Transact(
      [&](db::Transaction& tx) -> absl::StatusOr<v1::Event> {
        ASSIGN_OR_RETURN(const Filter filter, Filter::For(tx, call));
        ASSIGN_OR_RETURN(const event_log::StoredEvent event,
                         FindEvent(tx, filter, request.id()));
        return ShowEvent(tx, call, event);
      });
}

absl::StatusOr<v1::ListEventsResponse> ListEvents(
    const Call& call, const v1::ListEventsRequest& request) {
  return call.db.Transact(
      [&](db::Transaction& tx) -> absl::StatusOr<v1::ListEventsResponse> {
        ASSIGN_OR_RETURN(Filter filter, ListFilter(tx, call, request));
        RETURN_IF_ERROR(filter.Search(request));
        TextSearch search(request.contains());
        const auto walk = [&](const std::optional<Position>& after, int limit) {
          return WalkEvents(tx, filter, Order::kNewestFirst, after, limit);
        };
        const auto match = [&](Positions positions,
                               std::optional<Position>& stopped_at)
            -> absl::StatusOr<std::vector<event_log::StoredEvent>> {
          if (filter.endpoint != 0) {
            ASSIGN_OR_RETURN(
                positions, deliveries::Locate(tx, positions, filter.endpoint));
          }
          ASSIGN_OR_RETURN(auto events, MatchEvents(tx, filter, positions));
          ASSIGN_OR_RETURN(stopped_at, search.Keep(tx, events));
          return events;
        };
        const auto show = [&](const event_log::StoredEvent& event) {
          return ShowEvent(tx, call, event);
        };
        v1::ListEventsResponse page;
        ASSIGN_OR_RETURN(
            *page.mutable_next_page_token(),
            FillPage(request, walk, match, show, *page.mutable_events()));
        ASSIGN_OR_RETURN(const auto last,
                         ParsePosition(page.next_page_token()));
        if (last)
          page.set_allocated_searched_back_to(NewTimestamp(last->event.time()));
        return page;
      });
}

absl::StatusOr<v1::Delivery> GetDelivery(
    const Call& call, const v1::GetDeliveryRequest& request) {
  ASSIGN_OR_RETURN(const DeliveryId id,
                   Annotate("id", DeliveryId::Parse(request.id())));
  return call.db.Transact(
      [&](db::Transaction& tx) -> absl::StatusOr<v1::Delivery> {
        ASSIGN_OR_RETURN(const Filter filter, Filter::For(tx, call));
        ASSIGN_OR_RETURN(const deliveries::StoredDelivery stored,
                         FindDelivery(tx, filter, id));
        ASSIGN_OR_RETURN(v1::Delivery delivery,
                         ShowWithBlocker(tx, call, stored));
        RETURN_IF_ERROR(AddRequest(tx, call, stored, delivery));
        return delivery;
      });
}

absl::StatusOr<v1::ListDeliveriesResponse> ListDeliveries(
    const Call& call, const v1::ListDeliveriesRequest& request) {
  return call.db.Transact(
      [&](db::Transaction& tx) -> absl::StatusOr<v1::ListDeliveriesResponse> {
        ASSIGN_OR_RETURN(const Filter filter, ListFilter(tx, call, request));
        const auto walk = [&](const std::optional<Position>& after, int limit) {
          if (filter.endpoint == 0 || !request.event_id().empty())
            return WalkDeliveries(tx, filter, after, limit);
          return WalkEndpoint(tx, filter, filter.endpoint, Order::kNewestFirst,
                              after ? after->sequence : 0, limit);
        };
        const auto match = [&](const Positions& positions,
                               auto& /*stopped_at*/) {
          return MatchDeliveries(tx, filter, positions);
        };
        const auto show = [&](const deliveries::StoredDelivery& delivery) {
          return ShowDelivery(tx, call, delivery);
        };
        v1::ListDeliveriesResponse page;
        ASSIGN_OR_RETURN(
            *page.mutable_next_page_token(),
            FillPage(request, walk, match, show, *page.mutable_deliveries()));
        return page;
      });
}

}  // namespace postern::admin
