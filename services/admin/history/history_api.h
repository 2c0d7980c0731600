#pragma once

#include <absl/status/statusor.h>

#include "postern/v1/delivery.pb.h"
#include "postern/v1/history.pb.h"
#include "services/admin/call.h"

// The calls of postern.v1.HistoryService and DeliveryService. None of them
// writes or locks anything.

namespace postern::admin {

absl::StatusOr<v1::Event> GetEvent(const Call& call,
                                   const v1::GetEventRequest& request);
absl::StatusOr<v1::ListEventsResponse> ListEvents(
    const Call& call, const v1::ListEventsRequest& request);
absl::StatusOr<v1::ExplainEventResponse> ExplainEvent(
    const Call& call, const v1::ExplainEventRequest& request);
absl::StatusOr<v1::Delivery> GetDelivery(const Call& call,
                                         const v1::GetDeliveryRequest& request);
absl::StatusOr<v1::ListDeliveriesResponse> ListDeliveries(
    const Call& call, const v1::ListDeliveriesRequest& request);

}  // namespace postern::admin
