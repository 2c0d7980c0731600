#include <array>
#include <optional>
#include <set>
#include <string>

#include "libs/common/domain/events/types.h"
#include "libs/common/domain/svix/convert.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/catalog/catalog.h"
#include "libs/common/store/endpoints/search.h"
#include "services/admin/endpoints/changes.h"
#include "services/admin/endpoints/endpoint_api.h"
#include "services/admin/endpoints/lookup.h"
#include "services/admin/svix/changes.h"
#include "services/admin/svix/handlers.h"
#include "services/admin/svix/lookup.h"
#include "services/admin/svix/pager.h"

namespace postern::admin {
namespace {

using google::protobuf::FieldMask;

constexpr auto kEndpointFields =
    std::to_array<Counterpart>({{"uid", "external_id"},
                                {"url", "url"},
                                {"description", "description"},
                                {"event_types", "types"},
                                {"filter_types", "types"},
                                {"channels", "channels"},
                                {"metadata", "labels"},
                                {"throttle_rate", "policy.rate_limit"},
                                {"rate_limit", "policy.rate_limit"}});
constexpr auto kStatusField =
    std::to_array<Counterpart>({{"disabled", "status"}});

// Svix lets an endpoint name only the types that exist.
absl::Status CheckTypesOffered(const AppView& app, const v1::Endpoint& given) {
  std::set<std::string> names;
  for (const std::string& type : given.types()) {
    if (events::IsTypeName(type) && !events::IsSystemType(type))
      names.insert(type);
  }
  if (names.empty() || names.size() > events::kMostCatalogued)
    return absl::OkStatus();
  ASSIGN_OR_RETURN(names, catalog::FindUnoffered(
                              app.tx, app.filter.environment,
                              access::IsCustomer(app.call.caller), names));
  if (names.empty()) return absl::OkStatus();
  return Invalid(
      "filterTypes: these event types do not exist, or are archived: {}",
      Printable(fmt::to_string(fmt::join(names, ", ")), 500));
}

// The endpoint that a request's body describes, in its application's tenant.
absl::StatusOr<v1::Endpoint> GivenEndpoint(const Call& call,
                                           const auto& request) {
  if (request.body().uid().starts_with(kEndpointPrefix))
    return Invalid("uid: must not begin {}", kEndpointPrefix);
  ASSIGN_OR_RETURN(v1::Endpoint given, svix::ToEndpoint(request.body()));
  RETURN_IF_ERROR(InApplication(call, request, [&](const AppView& app) {
    given.set_tenant(app.filter.tenant);
    return CheckTypesOffered(app, given);
  }));
  return given;
}

absl::StatusOr<svix::Endpoint> MakeEndpoint(const Call& call,
                                            const auto& request) {
  ASSIGN_OR_RETURN(v1::Endpoint given, GivenEndpoint(call, request));
  RETURN_IF_ERROR(CheckGivenFields(call, given));
  svix::SendAsSvix(given);
  const auto add = [&](db::Transaction& tx) -> absl::StatusOr<v1::Endpoint> {
    RETURN_IF_ERROR(KeepApplication(tx, call, given.tenant()));
    return AddEndpoint(tx, call, given,
                       request.body().disabled() ? v1::Endpoint::DISABLED
                                                 : v1::Endpoint::ACTIVE);
  };
  ASSIGN_OR_RETURN(const v1::Endpoint made, call.db.Transact(add));
  svix::Endpoint shown = svix::FromEndpoint(made);
  shown.set_http_status(201);
  return shown;
}

absl::StatusOr<svix::Endpoint> ChangeEndpoint(const Call& call,
                                              const std::string& id,
                                              const auto& request) {
  const svix::Endpoint& body = request.body();
  if (!body.secret().empty())
    return Invalid("secret: only a rotation changes it");
  if (!body.headers().empty())
    return Invalid("headers: only their own route changes them");
  ASSIGN_OR_RETURN(const v1::Endpoint given, GivenEndpoint(call, request));
  const FieldMask fields = MaskFor(request, kEndpointFields);
  RETURN_IF_ERROR(CheckMaskedFields(call, fields));
  FieldMask audited = MaskFor(request, kStatusField);
  const bool sets_status = !audited.paths().empty();
  audited.MergeFrom(fields);

  const auto edit = [&](Unsealed& record, absl::Time now) {
    if (!fields.paths().empty())
      RETURN_IF_ERROR(ChangeFields(call, given, fields, record, now));
    // Svix knows of no pause, so a paused endpoint stays paused.
    if (!sets_status ||
        body.disabled() == (record.endpoint.status() == v1::Endpoint::DISABLED))
      return absl::OkStatus();
    return ChangeStatus(
        call, body.disabled() ? v1::Endpoint::DISABLED : v1::Endpoint::ACTIVE,
        record, now);
  };
  ASSIGN_OR_RETURN(const v1::Endpoint changed,
                   ModifyEndpoint(call, id, "endpoint.update", edit, audited));
  return svix::FromEndpoint(changed);
}

absl::StatusOr<std::optional<Bookmark>> BookmarkAt(const AppView& app,
                                                   const std::string& key) {
  if (key.empty()) return std::nullopt;
  ASSIGN_OR_RETURN(const std::optional<EndpointId> imported,
                   endpoints::FindImported(app.tx, app.tenant_key, key));
  // A walk can stop at an endpoint that the caller may not see.
  ASSIGN_OR_RETURN(
      const std::optional<endpoints::Record> record,
      endpoints::Read(app.tx, app.call.defaults,
                      imported.value_or(ParseEndpointId(key).value_or(0))));
  if (!record || record->state.tenant_key != app.tenant_key)
    return BadIterator();
  return Bookmark{FromProto(record->endpoint.created_at()), record->id};
}

}  // namespace

absl::StatusOr<svix::Endpoint> SvixCreateEndpoint(
    const Call& call, const svix::CreateEndpointRequest& request) {
  return MakeEndpoint(call, request);
}

absl::StatusOr<svix::EndpointPage> SvixListEndpoints(
    const Call& call, const svix::ListEndpointsRequest& request) {
  ASSIGN_OR_RETURN(
      auto pager, Pager<svix::EndpointPage>::For(request, Order::kNewestFirst));
  return InApplication(call, request, [&](const AppView& app) {
    return pager.Fill([&](int limit) -> absl::StatusOr<bool> {
      ASSIGN_OR_RETURN(const std::optional<Bookmark> after,
                       BookmarkAt(app, pager.after()));
      ASSIGN_OR_RETURN(const std::vector<EndpointId> ids,
                       endpoints::WalkTenant(app.tx, app.tenant_key,
                                             pager.order(), after, limit));
      for (const EndpointId id : ids) {
        RETURN_IF_ERROR(pager.Offer(FormatEndpointId(id),
                                    [&] { return app.ShowEndpoint(id); }));
        pager.Pass(FormatEndpointId(id));
      }
      return std::ssize(ids) == limit;
    });
  });
}

absl::StatusOr<svix::Endpoint> SvixGetEndpoint(
    const Call& call, const svix::GetEndpointRequest& request) {
  return InApplication(
      call, request, [&](const AppView& app) -> absl::StatusOr<svix::Endpoint> {
        ASSIGN_OR_RETURN(const endpoints::Record record,
                         app.FindEndpoint(request.endpoint_id()));
        return app.ShowEndpoint(record.id);
      });
}

absl::StatusOr<svix::Endpoint> SvixPutEndpoint(
    const Call& call, const svix::PutEndpointRequest& request) {
  const absl::StatusOr<std::string> id = EndpointIdIn(call, request);
  if (absl::IsNotFound(id.status())) return MakeEndpoint(call, request);
  RETURN_IF_ERROR(id.status());
  return ChangeEndpoint(call, *id, request);
}

absl::StatusOr<svix::Endpoint> SvixPatchEndpoint(
    const Call& call, const svix::PatchEndpointRequest& request) {
  ASSIGN_OR_RETURN(const std::string id, EndpointIdIn(call, request));
  return ChangeEndpoint(call, id, request);
}

absl::StatusOr<svix::Nothing> SvixDeleteEndpoint(
    const Call& call, const svix::DeleteEndpointRequest& request) {
  v1::DeleteEndpointRequest deletion;
  ASSIGN_OR_RETURN(*deletion.mutable_id(), EndpointIdIn(call, request));
  RETURN_IF_ERROR(DeleteEndpoint(call, deletion).status());
  return svix::Nothing();
}

}  // namespace postern::admin
