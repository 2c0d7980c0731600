#include "services/relay/event_api.h"

#include <absl/status/statusor.h>

#include <string>
#include <utility>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/access/call.h"
#include "libs/common/domain/events/event.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/answers/keeper.h"
#include "postern/v1/key.pb.h"

namespace postern::relay {
namespace {

constexpr int kMostInBatch = 1'000;

absl::StatusOr<events::Event> ToEvent(const v1::Key& caller,
                                      const v1::EmitRequest& request) {
  events::Event event = events::FromRequest(request, caller.environment());
  ASSIGN_OR_RETURN(event.tenant, access::TenantFor(caller, request.tenant()));
  return event;
}

// A call's idempotency key becomes that of an event which has none, so it costs
// no more than the event's own would.
absl::StatusOr<events::Event> ToKeyedEvent(const rpc::Metadata& metadata,
                                           const v1::Key& caller,
                                           const v1::EmitRequest& request) {
  ASSIGN_OR_RETURN(events::Event event, ToEvent(caller, request));
  ASSIGN_OR_RETURN(const std::string identity,
                   answers::IdentityOf(metadata, caller, request));
  if (event.idempotency_key.empty() && !identity.empty())
    event.idempotency_key = events::KeyOfCall(identity);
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

void EventApi::Store(const rpc::Metadata& metadata,
                     const v1::EmitRequest& request, v1::EmitResponse& response,
                     std::function<void(const absl::Status&)> done) {
  const auto open = [this, &metadata, &request](Emitter::Opened opened) {
    authorizer_.Authorize(
        metadata, request,
        [&metadata, &request, opened = std::move(opened)](
            const absl::StatusOr<access::Caller>& caller) {
          opened(caller.ok() ? ToKeyedEvent(metadata, **caller, request)
                             : caller.status());
        });
  };
  auto finish = [&response,
                 done = std::move(done)](const absl::StatusOr<EventId>& id) {
    if (id.ok()) response.set_event_id(id->ToString());
    done(id.status());
  };
  emitter_.Emit({open, std::move(finish), request.ByteSizeLong()});
}

grpc::ServerUnaryReactor* EventApi::Emit(grpc::CallbackServerContext* context,
                                         const v1::EmitRequest* request,
                                         v1::EmitResponse* response) {
  grpc::ServerUnaryReactor* const reactor = context->DefaultReactor();
  Store(context->client_metadata(), *request, *response,
        [reactor](const absl::Status& status) {
          reactor->Finish(rpc::ToGrpc(status));
        });
  return reactor;
}

grpc::Status EventApi::EmitBatch(grpc::ServerContext* context,
                                 const v1::EmitBatchRequest* request,
                                 v1::EmitBatchResponse* response) {
  return rpc::ToGrpc([&] {
    ASSIGN_OR_RETURN(
        const access::Caller caller,
        authorizer_.Authorize(context->client_metadata(), *request));
    ASSIGN_OR_RETURN(const std::vector<events::Event> events,
                     ToEvents(*caller, *request));
    ASSIGN_OR_RETURN(*response,
                     answers::Keeper(db_, nullptr)
                         .Once(context->client_metadata(), *caller, *request,
                               [&](const answers::Ticket& ticket) {
                                 return EmitTogether(db_, events, ticket,
                                                     patience_);
                               }));
    on_stored_();
    return absl::OkStatus();
  }());
}

}  // namespace postern::relay
