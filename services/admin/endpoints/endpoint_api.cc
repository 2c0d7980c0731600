#include "services/admin/endpoints/endpoint_api.h"

#include <absl/time/time.h>
#include <google/protobuf/field_mask.pb.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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
#include "libs/common/store/queue/states.h"
#include "postern/internal/v1/secrets.pb.h"
#include "services/admin/endpoints/defaults.h"
#include "services/admin/endpoints/lookup.h"
#include "services/admin/endpoints/rules.h"

namespace postern::admin {
namespace {

using access::Action;
using google::protobuf::FieldMask;
using v1::Endpoint;

constexpr absl::Duration kDefaultOverlap = absl::Hours(24);
constexpr absl::Duration kLongestOverlap = absl::Hours(24 * 30);
// Each endpoint multiplies the work of its tenant's events.
constexpr int kMostPortalEndpoints = 50;

absl::Status CheckField(const Call& call, Action action,
                        std::string_view name) {
  return Annotate(Printable(name),
                  call.Check(action, access::EndpointField{name}));
}

absl::Status CheckGivenFields(const Call& call, Endpoint given) {
  // These have checks of their own, or only say what anyone gets anyway.
  given.clear_tenant();
  given.clear_customer_types_only();
  if (given.kind() == kinds::Default().number) given.clear_kind();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  Endpoint::GetReflection()->ListFields(given, &fields);
  for (const auto* field : fields)
    RETURN_IF_ERROR(CheckField(call, Action::kChange, field->name()));
  return absl::OkStatus();
}

absl::Status CheckPortalHasRoom(db::Transaction& tx, const Call& call) {
  RETURN_IF_ERROR(endpoints::LockName(
      tx, TenantKey(call.caller.environment(), call.caller.tenant()), ""));
  v1::ListEndpointsRequest all;
  all.set_page_size(kMostPortalEndpoints - 1);
  ASSIGN_OR_RETURN(const EndpointPage page, ReadEndpointPage(tx, call, all));
  if (page.next_token.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("endpoint: a portal can have {} endpoints; delete one first",
                  kMostPortalEndpoints));
}

// Whoever chooses where or what an endpoint sends can read what it gets. So a
// customer who does so must not get the host's headers or its hidden types.
absl::Status ConfineToCustomer(const FieldMask& mask,
                               const std::string& old_url, Unsealed& record) {
  if (record.endpoint.url() != old_url && !record.secrets->headers().empty() &&
      std::ranges::count(mask.paths(), "headers") == 0)
    return absl::FailedPreconditionError(
        "headers: replace them along with the URL, since their values are "
        "secret");
  if (std::ranges::count(mask.paths(), "description") != mask.paths_size())
    record.endpoint.set_customer_types_only(true);
  return absl::OkStatus();
}

absl::StatusOr<Endpoint> ReadShown(db::Transaction& tx, const Call& call,
                                   EndpointId id) {
  ASSIGN_OR_RETURN(const Unsealed record, ReadUnsealed(tx, call, id));
  return Show(call, record, tx.now());
}

absl::StatusOr<Endpoint> Get(const Call& call, const std::string& text) {
  ASSIGN_OR_RETURN(const EndpointId id, Annotate("id", ParseEndpointId(text)));
  return call.db.Transact(
      [&](db::Transaction& tx) { return ReadShown(tx, call, id); });
}

// Changes the endpoint, its secrets or its state.
using Edit = std::function<absl::Status(Unsealed&, absl::Time now)>;

bool ChangesNothing(const Unsealed& before, const Unsealed& after,
                    absl::Time now) {
  return SameSettings(before, after) && !after.state.deleted &&
         before.state.health == after.state.health &&
         std::max(before.state.resting_until, now) ==
             std::max(after.state.resting_until, now);
}

// Applies `edit` under the endpoint's lock, audits it, and returns the endpoint
// as it is then stored. The audit entry says which fields `mask` names.
absl::StatusOr<Endpoint> Modify(const Call& call, const std::string& text,
                                std::string_view action, const Edit& edit,
                                const FieldMask& mask = {}) {
  ASSIGN_OR_RETURN(const EndpointId id, Annotate("id", ParseEndpointId(text)));
  return call.db.Transact([&](db::Transaction& tx) -> absl::StatusOr<Endpoint> {
    RETURN_IF_ERROR(queue::LockStates(tx, call.defaults, {&id, 1}).status());
    ASSIGN_OR_RETURN(Unsealed record, ReadUnsealed(tx, call, id));
    RETURN_IF_ERROR(call.Check(Action::kChange, record.resource()));
    const Unsealed before = record;
    RETURN_IF_ERROR(edit(record, tx.now()));
    if (ChangesNothing(before, record, tx.now()))
      return Show(call, record, tx.now());
    RETURN_IF_ERROR(StartAfreshIfMoved(tx, before.endpoint.url(), record));
    RETURN_IF_ERROR(record.state.deleted ? endpoints::Delete(tx, id)
                                         : WriteUnsealed(tx, call, record));
    RETURN_IF_ERROR(queue::StoreStates(tx, {{id, record.state}}));
    RETURN_IF_ERROR(call.Audit(tx, EndpointChange(record, action, mask)));
    if (record.state.deleted) return Endpoint();
    return ReadShown(tx, call, id);
  });
}

absl::StatusOr<Endpoint> SetStatus(const Call& call, const std::string& id,
                                   std::string_view action,
                                   Endpoint::Status status) {
  return Modify(call, id, action, [&](Unsealed& record, absl::Time now) {
    if (status == Endpoint::DISABLED ||
        record.endpoint.status() == Endpoint::DISABLED)
      RETURN_IF_ERROR(call.Check(Action::kDisable, record.resource()));
    record.endpoint.set_status(status);
    record.state.SetPaused(status != Endpoint::ACTIVE, now);
    return absl::OkStatus();
  });
}

}  // namespace

absl::StatusOr<Endpoint> CreateEndpoint(
    const Call& call, const v1::CreateEndpointRequest& request) {
  Endpoint given = request.endpoint();
  RETURN_IF_ERROR(CheckGivenFields(call, given));
  if (access::IsCustomer(call.caller)) given.set_customer_types_only(true);
  RETURN_IF_ERROR(ApplyDefaults(call, given));
  ASSIGN_OR_RETURN(const Unsealed record, NewEndpoint(call, given));

  return call.db.Transact([&](db::Transaction& tx) -> absl::StatusOr<Endpoint> {
    if (access::IsCustomer(call.caller))
      RETURN_IF_ERROR(CheckPortalHasRoom(tx, call));
    RETURN_IF_ERROR(WriteUnsealed(tx, call, record));
    ASSIGN_OR_RETURN(Endpoint endpoint, ReadShown(tx, call, record.id));
    endpoint.set_secret(record.secrets->current().secret());
    RETURN_IF_ERROR(call.Audit(tx, EndpointChange(record, "endpoint.create")));
    return endpoint;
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
        for (const Unsealed& record : page.records)
          *response.add_endpoints() = Show(call, record, tx.now());
        response.set_next_page_token(page.next_token);
        return response;
      });
}

absl::StatusOr<Endpoint> UpdateEndpoint(
    const Call& call, const v1::UpdateEndpointRequest& request) {
  const FieldMask& mask = request.update_mask();
  for (const std::string& path : mask.paths())
    RETURN_IF_ERROR(CheckField(call, Action::kChange, path));
  const auto update = [&](Unsealed& record, absl::Time now) {
    const std::string old_url = record.endpoint.url();
    RETURN_IF_ERROR(ApplyFields(call, request.endpoint(), mask, record));
    if (access::IsCustomer(call.caller))
      RETURN_IF_ERROR(ConfineToCustomer(mask, old_url, record));
    record.state.ChangePolicy(
        kinds::PolicyOf(record.endpoint.kind(), call.defaults,
                        record.endpoint.policy()),
        now);
    // The update may have made it internal.
    return call.Check(Action::kChange, record.resource());
  };
  return Modify(call, request.endpoint().id(), "endpoint.update", update, mask);
}

absl::StatusOr<v1::DeleteEndpointResponse> DeleteEndpoint(
    const Call& call, const v1::DeleteEndpointRequest& request) {
  const auto mark = [](Unsealed& record, absl::Time /*now*/) {
    record.state.deleted = true;
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(Modify(call, request.id(), "endpoint.delete", mark).status());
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
  ASSIGN_OR_RETURN(Endpoint endpoint, Modify(call, request.id(),
                                             "endpoint.rotate_secret", rotate));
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
  ASSIGN_OR_RETURN(const Endpoint endpoint,
                   Modify(call, request.id(), "endpoint.reset_health", reset));
  return endpoint.health();
}

}  // namespace postern::admin
