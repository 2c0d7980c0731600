#include <absl/time/clock.h>

#include <array>
#include <string>

#include "libs/common/domain/events/event.h"
#include "libs/common/domain/events/types.h"
#include "libs/common/domain/svix/convert.h"
#include "libs/common/domain/svix/errors.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/catalog/catalog.h"
#include "services/admin/history/history_api.h"
#include "services/admin/recovery/recovery_api.h"
#include "services/admin/svix/changes.h"
#include "services/admin/svix/handlers.h"
#include "services/admin/svix/lookup.h"

namespace postern::admin {
namespace {

// Svix can send this type without its being in the catalogue.
constexpr std::string_view kPingType = "svix.ping";

absl::StatusOr<std::string> ExampleFor(const Call& call,
                                       const svix::Example& wanted) {
  RETURN_IF_ERROR(
      Annotate("eventType", events::CheckHostType(wanted.event_type())));
  if (wanted.payload().size() > events::kMaxPayloadBytes)
    return absl::OutOfRangeError("payload: is larger than 1 MiB");
  if (!wanted.payload().empty())
    RETURN_IF_ERROR(Annotate("payload", json::CheckObject(wanted.payload())));
  v1::EventType type;
  type.set_example(R"({"success":true})");
  if (wanted.event_type() != kPingType) {
    ASSIGN_OR_RETURN(const auto found,
                     call.db.Transact([&](db::Transaction& tx) {
                       return catalog::ListTypes(
                           tx, {.environment = call.caller.environment(),
                                .name = wanted.event_type(),
                                .limit = 1});
                     }));
    if (found.empty())
      return absl::NotFoundError("eventType: there is no event type " +
                                 wanted.event_type());
    type = found.front();
    // A portal shows every test event.
    if (!type.customer_visible())
      return absl::FailedPreconditionError(
          "eventType: is hidden from customers");
  }
  if (!wanted.payload().empty()) return wanted.payload();
  std::string example(svix::ExampleIn(type.schemas(), wanted.example_index()));
  if (example.empty() && wanted.example_index() == 0) example = type.example();
  if (!example.empty()) return example;
  return svix::WithCode("invalid_scheme",
                        absl::FailedPreconditionError(
                            "eventType: its schemas have no such example"));
}

}  // namespace

absl::StatusOr<svix::Nothing> SvixResend(const Call& call,
                                         const svix::ResendRequest& request) {
  bool exists = false;
  ASSIGN_OR_RETURN(
      const DeliveryId id,
      InApplication(
          call, request, [&](const AppView& app) -> absl::StatusOr<DeliveryId> {
            ASSIGN_OR_RETURN(const event_log::StoredEvent event,
                             app.FindMessage(request.msg_id()));
            ASSIGN_OR_RETURN(const endpoints::Record endpoint,
                             app.FindEndpoint(request.endpoint_id()));
            if (event.blanked)
              return svix::WithCode("missing_payload",
                                    absl::FailedPreconditionError(
                                        "the message's content is gone"));
            ASSIGN_OR_RETURN(
                const auto found,
                deliveries::Locate(app.tx, std::array{event.where()},
                                   endpoint.id));
            exists = !found.empty();
            return DeliveryId{event.id, endpoint.id};
          }));
  // A portal cannot backfill either.
  if (exists || access::IsCustomer(call.caller)) {
    v1::RetryDeliveryRequest retry;
    retry.set_id(id.ToString());
    RETURN_IF_ERROR(RetryDelivery(call, retry).status());
  } else {
    RETURN_IF_ERROR(SendEvent(call, id.event, FormatEndpointId(id.endpoint)));
  }
  return svix::Nothing();
}

absl::StatusOr<svix::Task> SvixRecover(const Call& call,
                                       const svix::RecoverRequest& request) {
  if (!request.body().has_since()) return Invalid("since: is required");
  v1::ReplayDeliveriesRequest replay;
  ASSIGN_OR_RETURN(*replay.mutable_endpoint_id(), EndpointIdIn(call, request));
  *replay.mutable_since() = request.body().since();
  if (request.body().has_until())
    *replay.mutable_until() = request.body().until();
  replay.add_states(v1::Delivery::EXHAUSTED);
  replay.add_states(v1::Delivery::FAILED);
  replay.set_skip_discarded(true);
  RETURN_IF_ERROR(RunAllSteps(call, ReplayDeliveries, replay));
  svix::Task task;
  task.set_id(FormatId("qtask_", RandomId()));
  task.set_task("endpoint.recover");
  task.set_status("finished");
  task.set_allocated_updated_at(NewTimestamp(absl::Now()));
  return task;
}

absl::StatusOr<svix::Message> SvixSendExample(
    const Call& call, const svix::SendExampleRequest& request) {
  ASSIGN_OR_RETURN(const std::string id, EndpointIdIn(call, request));
  ASSIGN_OR_RETURN(const std::string example, ExampleFor(call, request.body()));
  ASSIGN_OR_RETURN(const v1::Delivery sent,
                   SendDirectly(call, id,
                                {.payload = example,
                                 .example_of = request.body().event_type()}));
  v1::GetEventRequest read;
  read.set_id(sent.event_id());
  ASSIGN_OR_RETURN(const v1::Event event, GetEvent(call, read));
  return svix::ToMessage(event, /*with_content=*/false);
}

}  // namespace postern::admin
