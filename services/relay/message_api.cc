#include "services/relay/message_api.h"

#include <functional>
#include <string>
#include <utility>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/svix/convert.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/answers/keeper.h"

namespace postern::relay {
namespace {

constexpr size_t kCallDigestBytes = 12;

// An eventId may be used once. So its event records which call stored it, and
// only a repeat of that call gets it again.
absl::StatusOr<events::Event> EventOfMessage(
    const rpc::Metadata& metadata, const v1::Key& caller,
    const svix::CreateMessageRequest& request,
    const absl::StatusOr<std::string>& tenant) {
  RETURN_IF_ERROR(tenant.status());
  if (!access::May(caller, access::Action::kRead, access::Tenant{*tenant}))
    return svix::NoSuchApplication(request.app_id());
  ASSIGN_OR_RETURN(events::Event event, svix::ToEvent(request.body()));
  event.environment = caller.environment();
  event.tenant = *tenant;
  ASSIGN_OR_RETURN(const std::string identity,
                   answers::IdentityOf(metadata, caller, request));
  if (event.idempotency_key.empty() && identity.empty()) return event;
  if (event.idempotency_key.empty())
    event.idempotency_key = events::KeyOfCall(identity);
  // The database compares the type and the payload, and this covers the rest.
  event.call =
      crypto::Sha256(
          fmt::format("{} {} {}",
                      identity.empty() ? crypto::RandomBytes(kCallDigestBytes)
                                       : identity,
                      fmt::join(event.channels, ","),
                      request.body().deliver_at().SerializeAsString()))
          .substr(0, kCallDigestBytes);
  return event;
}

absl::StatusOr<svix::Message> StoredMessage(
    const svix::CreateMessageRequest& request,
    const absl::StatusOr<EventId>& id) {
  const svix::Message& given = request.body();
  if (absl::IsAlreadyExists(id.status()))
    return absl::AlreadyExistsError(
        given.event_id().empty()
            ? "idempotency-key: was used with another message"
            : "eventId: the application has a message with it already");
  RETURN_IF_ERROR(id.status());
  v1::Event event;
  event.set_id(id->ToString());
  event.set_allocated_created_at(NewTimestamp(id->time()));
  event.set_type(given.event_type());
  event.set_idempotency_key(given.event_id());
  *event.mutable_channels() = given.channels();
  if (given.has_deliver_at()) *event.mutable_deliver_at() = given.deliver_at();
  const bool with_content = svix::WantsContent(request);
  if (with_content)
    event.set_payload(std::string(svix::ToEvent(given)->payload));
  return svix::ToMessage(event, with_content);
}

}  // namespace

grpc::ServerUnaryReactor* MessageApi::CreateMessage(
    grpc::CallbackServerContext* context,
    const svix::CreateMessageRequest* request, svix::Message* response) {
  grpc::ServerUnaryReactor* const reactor = context->DefaultReactor();
  const auto open = [this, context, request](Emitter::Opened opened) {
    Open(context->client_metadata(), *request, std::move(opened));
  };
  const auto done = [reactor, request,
                     response](const absl::StatusOr<EventId>& id) {
    absl::StatusOr<svix::Message> message = StoredMessage(*request, id);
    if (message.ok()) response->Swap(&*message);
    reactor->Finish(rpc::ToGrpc(message.status()));
  };
  emitter_.Emit({open, done, request->ByteSizeLong()});
  return reactor;
}

void MessageApi::Open(const rpc::Metadata& metadata,
                      const svix::CreateMessageRequest& request,
                      Emitter::Opened opened) {
  authorizer_.Authorize(
      metadata, request,
      [this, &metadata, &request, opened = std::move(opened)](
          const absl::StatusOr<access::Caller>& caller) {
        if (!caller.ok()) return opened(caller.status());
        // The database would refuse the query that others share.
        if (!CheckText("", request.app_id(), kMaxTenantBytes).ok())
          return opened(svix::NoSuchApplication(request.app_id()));
        applications_.Find(
            (*caller)->environment(), request.app_id(),
            [&metadata, &request, opened,
             key = *caller](const absl::StatusOr<std::string>& tenant) {
              opened(EventOfMessage(metadata, *key, request, tenant));
            });
      });
}

}  // namespace postern::relay
