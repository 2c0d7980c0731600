#include "services/admin/trials/preview.h"

#include <string>
#include <utility>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/events/event.h"
#include "libs/common/domain/events/types.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/domain/scripts/transformation.h"
#include "libs/common/domain/wire/secrets.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/catalog/catalog.h"
#include "services/admin/endpoints/lookup.h"
#include "services/admin/endpoints/portal.h"
#include "services/admin/endpoints/rules.h"
#include "services/admin/history/scan.h"

namespace postern::admin {
namespace {

using Request = v1::PreviewTransformationRequest;

// The endpoint that a preview is for, or one that stands in for it.
absl::StatusOr<Unsealed> PreviewedEndpoint(db::Transaction& tx,
                                           const Call& call,
                                           const Request& request) {
  if (request.endpoint_id().empty()) {
    Unsealed any;
    any.endpoint.set_kind(kinds::Default().number);
    any.endpoint.set_url("https://example.com/");
    ASSIGN_OR_RETURN(*any.secrets->mutable_current(),
                     wire::MakeSigningKeys("", ""));
    return any;
  }
  ASSIGN_OR_RETURN(
      const EndpointId id,
      Annotate("endpoint_id", ParseEndpointId(request.endpoint_id())));
  ASSIGN_OR_RETURN(Unsealed record, ReadUnsealed(tx, call, id));
  RETURN_IF_ERROR(Annotate(
      "endpoint_id", call.Check(access::Action::kInspect, record.resource())));
  RETURN_IF_ERROR(record.secrets.status());
  return record;
}

// It has only a type and a payload, as the API would show them to the caller.
absl::StatusOr<v1::Event> PreviewedEvent(db::Transaction& tx, const Call& call,
                                         const Request& request) {
  if (request.event_id().empty() == request.type().empty() ||
      (!request.event_id().empty() && !request.payload().empty()))
    return Invalid("event_id: give either this, or a type");
  if (!request.event_id().empty()) {
    ASSIGN_OR_RETURN(const Filter filter, Filter::For(tx, call));
    ASSIGN_OR_RETURN(const auto stored,
                     FindEvent(tx, filter, request.event_id()));
    return ShowEvent(tx, call, stored);
  }
  v1::Event event;
  event.set_type(request.type());
  event.set_payload(request.payload());
  RETURN_IF_ERROR(Annotate("type", events::CheckHostType(event.type())));
  if (event.payload().empty()) {
    const bool customer = access::IsCustomer(call.caller);
    ASSIGN_OR_RETURN(
        const auto types,
        catalog::ListTypes(tx, {.environment = call.caller.environment(),
                                .name = event.type(),
                                .customers_only = customer,
                                .with_archived = !customer,
                                .limit = 1}));
    if (types.empty() || types[0].example().empty())
      return absl::NotFoundError("type: the catalogue has no example of " +
                                 event.type());
    event.set_payload(types[0].example());
  }
  RETURN_IF_ERROR(events::CheckPayload(event.payload()));
  return event;
}

}  // namespace

absl::StatusOr<v1::TransformationPreview> PreviewTransformation(
    const Call& call, const Request& request) {
  RETURN_IF_ERROR(CheckTransformationsAreOffered(call));
  Unsealed record;
  v1::Event event;
  RETURN_IF_ERROR(call.db.Transact([&](db::Transaction& tx) {
    ASSIGN_OR_RETURN(record, PreviewedEndpoint(tx, call, request));
    ASSIGN_OR_RETURN(event, PreviewedEvent(tx, call, request));
    return absl::OkStatus();
  }));

  v1::Endpoint given;
  given.set_transformation(request.transformation());
  given.set_transformation_template(request.transformation_template());
  absl::Status status = PrepareTransformation(call, given);
  v1::Endpoint& endpoint = record.endpoint;
  if (!given.transformation().empty() &&
      given.transformation() != endpoint.transformation()) {
    endpoint.set_transformation(given.transformation());
    record.secrets->set_transformation_by_portal(
        access::IsCustomer(call.caller));
  }
  if (endpoint.transformation().empty()) {
    RETURN_IF_ERROR(status);
    return Invalid("transformation: is required, unless the endpoint has one");
  }

  const auto made = status.ok() ? scripts::Transform(
                                      call.Sandbox(), endpoint, *record.secrets,
                                      {event.type(), event.payload()})
                                : status;
  v1::TransformationPreview preview;
  if (absl::IsInvalidArgument(made.status())) {
    preview.set_error(std::string(Message(made.status())));
    return preview;
  }
  RETURN_IF_ERROR(made.status());
  preview.set_cancel(!made->has_value());
  if (const auto& result = *made) {
    preview.set_payload(result->payload());
    preview.set_method(result->method().empty() ? "POST" : result->method());
    preview.set_url(result->url().empty() ? endpoint.url() : result->url());
    *preview.mutable_headers() = result->headers();
  }
  return preview;
}

}  // namespace postern::admin
