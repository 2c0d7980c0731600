#include "services/admin/endpoints/endpoint_api.h"

#include <absl/time/time.h>
#include <google/protobuf/field_mask.pb.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/ids.h"
#include "libs/common/domain/kinds/kind.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/domain/wire/profile.h"
#include "libs/common/domain/wire/secrets.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "postern/internal/v1/secrets.pb.h"
#include "services/admin/endpoints/changes.h"
#include "services/admin/endpoints/defaults.h"
#include "services/admin/endpoints/lookup.h"
#include "services/admin/endpoints/portal.h"
#include "services/admin/endpoints/rules.h"
#include "services/admin/etag.h"

namespace postern::admin {
namespace {

using access::Action;
using google::protobuf::FieldMask;
using v1::Endpoint;

constexpr absl::Duration kDefaultOverlap = absl::Hours(24);
constexpr absl::Duration kLongestOverlap = absl::Hours(24 * 30);
absl::StatusOr<Endpoint> Get(const Call& call, const std::string& text) {
  ASSIGN_OR_RETURN(const EndpointId id, Annotate("id", ParseEndpointId(text)));
  return call.db.Transact(
      [&](db::Transaction& tx) { return ReadShown(tx, call, id); });
}

absl::StatusOr<Endpoint> SetStatus(const Call& call, const std::string& id,
                                   std::string_view action,
                                   Endpoint::Status status) {
  return ModifyEndpoint(call, id, action,
                        [&](Unsealed& record, absl::Time now) {
                          return ChangeStatus(call, status, record, now);
                        });
}

}  // namespace

absl::StatusOr<Endpoint> CreateEndpoint(
    const Call& call, const v1::CreateEndpointRequest& request) {
  Endpoint given = request.endpoint();
  RETURN_IF_ERROR(CheckGivenFields(call, given));
  RETURN_IF_ERROR(PrepareTransformation(call, given));
  RETURN_IF_ERROR(ApplyDefaults(call, given));
  return call.db.Transact([&](db::Transaction& tx) {
    return AddEndpoint(tx, call, given, Endpoint::ACTIVE);
  });
}

absl::StatusOr<Endpoint> GetEndpoint(const Call& call,
                                     const v1::GetEndpointRequest& request) {
  if (request.external_id().empty() && request.tenant().empty())
    return Get(call, request.id());
  if (!request.id().empty() || request.external_id().empty())
    return Invalid("id: give either this, or an external_id with its tenant");
  RETURN_IF_ERROR(CheckField(call, Action::kRead, "external_id"));
  RETURN_IF_ERROR(CheckNames(request.external_id(), {}));
  ASSIGN_OR_RETURN(const std::string tenant, call.Tenant(request.tenant()));
  const std::string& environment = call.caller.environment();
  return call.db.Transact([&](db::Transaction& tx) -> absl::StatusOr<Endpoint> {
    ASSIGN_OR_RETURN(
        const std::optional<EndpointId> id,
        endpoints::FindByExternalId(
            tx, tenant.empty() ? environment : TenantKey(environment, tenant),
            request.external_id()));
    if (id) return ReadShown(tx, call, *id);
    return absl::NotFoundError(
        fmt::format("external_id: no endpoint of {} has \"{}\"",
                    tenant.empty() ? "all tenants" : "that tenant",
                    Printable(request.external_id())));
  });
}

absl::StatusOr<v1::ListEndpointsResponse> ListEndpoints(
    const Call& call, const v1::ListEndpointsRequest& request) {
  RETURN_IF_ERROR(CheckNames(request.external_id(), request.labels()));
  if (!request.labels().empty())
    RETURN_IF_ERROR(CheckField(call, Action::kRead, "labels"));
  if (!request.external_id().empty())
    RETURN_IF_ERROR(CheckField(call, Action::kRead, "external_id"));
  return call.db.Transact(
      [&](db::Transaction& tx) -> absl::StatusOr<v1::ListEndpointsResponse> {
        ASSIGN_OR_RETURN(const EndpointPage page,
                         ReadEndpointPage(tx, call, request));
        v1::ListEndpointsResponse response;
        for (const Unsealed& record : page.records) {
          ASSIGN_OR_RETURN(*response.add_endpoints(), Show(tx, call, record));
        }
        response.set_next_page_token(page.next_token);
        return response;
      });
}

absl::StatusOr<Endpoint> UpdateEndpoint(
    const Call& call, const v1::UpdateEndpointRequest& request) {
  FieldMask mask = request.update_mask();
  RETURN_IF_ERROR(CheckMaskedFields(call, mask));
  std::ranges::replace(*mask.mutable_paths(),
                       std::string("transformation_template"),
                       "transformation");
  Endpoint given = request.endpoint();
  if (std::ranges::count(mask.paths(), "transformation") > 0) {
    RETURN_IF_ERROR(CheckTransformationsAreOffered(call));
    RETURN_IF_ERROR(PrepareTransformation(call, given));
  }
  const auto update = [&](Unsealed& record, absl::Time now) {
    RETURN_IF_ERROR(CheckEtag(request.etag(),
                              EtagOf(FromProto(record.endpoint.updated_at()))));
    return ChangeFields(call, given, mask, record, now);
  };
  return ModifyEndpoint(call, request.endpoint().id(), "endpoint.update",
                        update, mask);
}

absl::StatusOr<v1::DeleteEndpointResponse> DeleteEndpoint(
    const Call& call, const v1::DeleteEndpointRequest& request) {
  const auto mark = [](Unsealed& record, absl::Time /*now*/) {
    record.state.deleted = true;
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(
      ModifyEndpoint(call, request.id(), "endpoint.delete", mark).status());
  return v1::DeleteEndpointResponse();
}

absl::StatusOr<Endpoint> PauseEndpoint(
    const Call& call, const v1::PauseEndpointRequest& request) {
  return SetStatus(call, request.id(), "endpoint.pause", Endpoint::PAUSED);
}

absl::StatusOr<Endpoint> ResumeEndpoint(
    const Call& call, const v1::ResumeEndpointRequest& request) {
  return SetStatus(call, request.id(), "endpoint.resume", Endpoint::ACTIVE);
}

absl::StatusOr<Endpoint> DisableEndpoint(
    const Call& call, const v1::DisableEndpointRequest& request) {
  return SetStatus(call, request.id(), "endpoint.disable", Endpoint::DISABLED);
}

absl::StatusOr<Endpoint> RotateEndpointSecret(
    const Call& call, const v1::RotateEndpointSecretRequest& request) {
  const absl::Duration overlap =
      request.has_overlap() ? FromProto(request.overlap()) : kDefaultOverlap;
  if (overlap < absl::ZeroDuration() || overlap > kLongestOverlap)
    return Invalid("overlap: must be from 0 to 30 days");
  ASSIGN_OR_RETURN(
      const auto keys,
      wire::MakeSigningKeys(request.secret(), request.signing_key()));

  const auto rotate = [&](Unsealed& record, absl::Time now) {
    if (const kinds::Kind& kind = kinds::Of(record.endpoint.kind());
        !kind.signs)
      return absl::FailedPreconditionError(
          fmt::format("id: {} has no secret", kind.noun));
    RETURN_IF_ERROR(record.secrets.status());
    internal::v1::EndpointSecrets& secrets = *record.secrets;
    secrets.clear_previous();
    secrets.clear_previous_expires_at();
    if (overlap > absl::ZeroDuration()) {
      *secrets.mutable_previous() = secrets.current();
      secrets.set_allocated_previous_expires_at(NewTimestamp(now + overlap));
    }
    *secrets.mutable_current() = keys;
    return wire::CheckWireProfile(record.endpoint.wire_profile(), secrets);
  };
  ASSIGN_OR_RETURN(
      Endpoint endpoint,
      ModifyEndpoint(call, request.id(), "endpoint.rotate_secret", rotate));
  endpoint.set_secret(keys.secret());
  return endpoint;
}

absl::StatusOr<v1::EndpointHealth> GetEndpointHealth(
    const Call& call, const v1::GetEndpointHealthRequest& request) {
  ASSIGN_OR_RETURN(const Endpoint endpoint, Get(call, request.id()));
  return endpoint.health();
}

absl::StatusOr<v1::EndpointHealth> ResetEndpointHealth(
    const Call& call, const v1::ResetEndpointHealthRequest& request) {
  const auto reset = [](Unsealed& record, absl::Time /*now*/) {
    record.state.ResetHealth();
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(
      const Endpoint endpoint,
      ModifyEndpoint(call, request.id(), "endpoint.reset_health", reset));
  return endpoint.health();
}

}  // namespace postern::admin
