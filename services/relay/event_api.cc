#include "services/relay/event_api.h"

#include <absl/status/statusor.h>

#include <utility>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/access/call.h"
#include "libs/common/domain/events/event.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/status.h"
#include "postern/v1/key.pb.h"

namespace postern::relay {
namespace {

constexpr int kMostInBatch = 1'000;

absl::StatusOr<events::Event> ToEvent(const v1::Key& caller,
                                      const v1::EmitRequest& request) {
  events::Event event{
      .environment = caller.environment(),
      .type = request.type(),
      .payload = request.payload(),
      .idempotency_key = request.idempotency_key(),
      .ordering_key = request.ordering_key(),
      .redact = {request.redact().begin(), request.redact().end()},
      .traceparent = request.traceparent()};
  ASSIGN_OR_RETURN(event.tenant, access::TenantFor(caller, request.tenant()));
  if (request.has_deliver_at())
    event.deliver_at = FromProto(request.deliver_at());
  if (request.has_expires_at())
    event.expires_at = FromProto(request.expires_at());
  return event;
}

absl::StatusOr<std::vector<events::Event>> ToEvents(
    const v1::Key& caller, const v1::EmitBatchRequest& request) {
  if (request.events().empty() || request.events_size() > kMostInBatch)
    return Invalid("events: needs 1 to {} events, not {}", kMostInBatch,
                   request.events_size());
  std::vector<events::Event> events;
  for (const v1::EmitRequest& event : request.events()) {
    ASSIGN_OR_RETURN(events.emplace_back(), ToEvent(caller, event));
  }
  return events;
}

}  // namespace

EventApi::EventApi(db::Database& db, const settings::Settings& settings,
                   api_keys::Authorizer& authorizer,
                   std::function<void()> on_stored)
    : db_(db),
      patience_(settings.database_timeout),
      authorizer_(authorizer),
      on_stored_(std::move(on_stored)),
      emitter_(db, patience_, on_stored_) {}

grpc::ServerUnaryReactor* EventApi::Emit(grpc::CallbackServerContext* context,
                                         const v1::EmitRequest* request,
                                         v1::EmitResponse* response) {
  grpc::ServerUnaryReactor* const reactor = context->DefaultReactor();
  const auto open = [this, context,
                     request]() -> absl::StatusOr<events::Event> {
    ASSIGN_OR_RETURN(const access::Caller caller,
                     authorizer_.Authorize(*context, *request));
    return ToEvent(*caller, *request);
  };
  const auto done = [reactor, response](const absl::StatusOr<EventId>& id) {
    if (id.ok()) response->set_event_id(id->ToString());
    reactor->Finish(rpc::ToGrpc(id.status()));
  };
  emitter_.Emit({open, done, request->ByteSizeLong()});
  return reactor;
}

grpc::Status EventApi::EmitBatch(grpc::ServerContext* context,
                                 const v1::EmitBatchRequest* request,
                                 v1::EmitBatchResponse* response) {
  return rpc::ToGrpc([&] {
    ASSIGN_OR_RETURN(const access::Caller caller,
                     authorizer_.Authorize(*context, *request));
    ASSIGN_OR_RETURN(const std::vector<events::Event> events,
                     ToEvents(*caller, *request));
    ASSIGN_OR_RETURN(*response, EmitTogether(db_, events, patience_));
    on_stored_();
    return absl::OkStatus();
  }());
}

}  // namespace postern::relay
