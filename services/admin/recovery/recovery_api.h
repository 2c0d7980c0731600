#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "libs/common/domain/ids.h"
#include "libs/common/store/event_log/insert.h"
#include "postern/v1/control.pb.h"
#include "postern/v1/delivery.pb.h"
#include "postern/v1/recovery.pb.h"
#include "services/admin/call.h"

// The calls of postern.v1.RecoveryService, and those of ControlService that
// take work away.

namespace postern::admin {

absl::StatusOr<v1::Delivery> SendTestEvent(
    const Call& call, const v1::SendTestEventRequest& request);
absl::StatusOr<v1::Delivery> RetryDelivery(
    const Call& call, const v1::RetryDeliveryRequest& request);
absl::StatusOr<v1::ReplayDeliveriesResponse> ReplayDeliveries(
    const Call& call, const v1::ReplayDeliveriesRequest& request);
absl::StatusOr<v1::BackfillEndpointResponse> BackfillEndpoint(
    const Call& call, const v1::BackfillEndpointRequest& request);
absl::StatusOr<v1::ResetHealthResponse> ResetHealth(
    const Call& call, const v1::ResetHealthRequest& request);

absl::StatusOr<v1::DiscardUnsentResponse> DiscardUnsent(
    const Call& call, const v1::DiscardUnsentRequest& request);
absl::StatusOr<v1::PurgeTenantResponse> PurgeTenant(
    const Call& call, const v1::PurgeTenantRequest& request);

// Only the Svix API asks for these three.

// SendTestEvent with a payload of the caller's. An empty one is the usual.
absl::StatusOr<v1::Delivery> SendDirectly(const Call& call,
                                          const std::string& endpoint_id,
                                          event_log::DirectEvent test);

// Writes a delivery of an event to an endpoint of its tenant, whatever that
// subscribes to, unless it has one or is about to.
absl::Status SendEvent(const Call& call, const EventId& id,
                       const std::string& endpoint_id);

// Discards what is owed for an event, and erases its payload.
absl::Status EraseContent(const Call& call, const EventId& id);

}  // namespace postern::admin
