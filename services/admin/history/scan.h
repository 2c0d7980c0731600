#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/deliveries/search.h"
#include "libs/common/store/event_log/search.h"
#include "libs/common/store/position.h"
#include "postern/v1/delivery.pb.h"
#include "postern/v1/history.pb.h"
#include "services/admin/call.h"
#include "services/admin/history/filter.h"

// History has few indexes, because each would cost every delivery. So a search
// walks the index that suits its filter best, a window at a time, and tests the
// rest of the filter on the rows that it finds.

namespace postern::admin {

// Each walk gives the next `limit` positions where `filter` may match. It gives
// fewer only at the end.

absl::StatusOr<std::vector<Position>> WalkEvents(
    db::Transaction& tx, const Filter& filter, Order order,
    const std::optional<Position>& after, int limit);

// One endpoint's deliveries, in order of sequence. `after` is a sequence, or
// zero for the start.
absl::StatusOr<std::vector<Position>> WalkEndpoint(db::Transaction& tx,
                                                   const Filter& filter,
                                                   EndpointId endpoint,
                                                   Order order, int64_t after,
                                                   int limit);

// Any endpoint's deliveries, newest event first.
absl::StatusOr<std::vector<Position>> WalkDeliveries(
    db::Transaction& tx, const Filter& filter,
    const std::optional<Position>& after, int limit);

// The events that exist and pass all of `filter` but its endpoint, in the order
// given.
absl::StatusOr<std::vector<event_log::StoredEvent>> MatchEvents(
    db::Transaction& tx, const Filter& filter,
    std::span<const Position> positions);

// The deliveries that exist and pass `filter`, in the order given.
absl::StatusOr<std::vector<deliveries::StoredDelivery>> MatchDeliveries(
    db::Transaction& tx, const Filter& filter,
    std::span<const Position> positions);

// These two find what a request's `id` names, or answer NOT_FOUND.
absl::StatusOr<event_log::StoredEvent> FindEvent(db::Transaction& tx,
                                                 const Filter& filter,
                                                 const std::string& id);
absl::StatusOr<deliveries::StoredDelivery> FindDelivery(db::Transaction& tx,
                                                        const Filter& filter,
                                                        const DeliveryId& id);

// What the API shows the caller of an event. NOT_FOUND if it has just been
// pruned.
absl::StatusOr<v1::Event> ShowEvent(db::Transaction& tx, const Call& call,
                                    const event_log::StoredEvent& event,
                                    bool with_payload = true);

// What the API shows the caller of a delivery, with its last attempts.
absl::StatusOr<v1::Delivery> ShowDelivery(
    db::Transaction& tx, const Call& call,
    const deliveries::StoredDelivery& delivery, int most_attempts = 100);

}  // namespace postern::admin
