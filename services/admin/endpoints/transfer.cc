#include "services/admin/endpoints/transfer.h"

#include <optional>
#include <string>

#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/ids.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/domain/wire/secrets.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "libs/common/store/queue/states.h"
#include "postern/v1/endpoint.pb.h"
#include "postern/v1/endpoint_service.pb.h"
#include "services/admin/endpoints/lookup.h"
#include "services/admin/endpoints/rules.h"

namespace postern::admin {
namespace {

using v1::Endpoint;
using Imported = v1::ImportEndpointsResponse::Result;

constexpr int kMostImported = 100;

// Svix can clear a uid or pass it to another endpoint, so only the imported id
// names such a one, and what it leaves out is cleared.
bool IsFromSvix(const Endpoint& given) {
  return !given.imported_id().empty() && given.id().empty();
}

// The endpoint that `given` stands for, if it exists. `draft` is what it would
// be otherwise, and may gain an external id.
absl::StatusOr<std::optional<EndpointId>> Identify(db::Transaction& tx,
                                                   const Call& call,
                                                   const Endpoint& given,
                                                   Unsealed& draft) {
  const std::string& tenant_key = draft.state.tenant_key;
  if (IsFromSvix(given))
    return endpoints::LockAndFind(tx, tenant_key, given.imported_id(),
                                  endpoints::FindImported);
  if (given.external_id().empty() && given.id().empty())
    return Invalid(
        "external_id: is required, so that a second import finds the endpoint");
  ASSIGN_OR_RETURN(const std::optional<EndpointId> named,
                   endpoints::LockAndFind(tx, tenant_key, given.external_id(),
                                          endpoints::FindByExternalId));
  if (named) return named;

  const absl::StatusOr<EndpointId> id = ParseEndpointId(given.id());
  if (id.ok()) {
    ASSIGN_OR_RETURN(const std::optional<endpoints::Record> record,
                     ReadVisible(tx, call, *id));
    if (record && !record->state.deleted) return *id;
  }
  if (!given.external_id().empty()) return std::nullopt;
  RETURN_IF_ERROR(Annotate("id", id.status()));
  draft.endpoint.set_external_id(FormatEndpointId(*id));
  return endpoints::LockAndFind(tx, tenant_key, draft.endpoint.external_id(),
                                endpoints::FindByExternalId);
}

// Makes `record` match `given`, from which `draft` was made.
absl::Status MakeMatch(const Call& call, Endpoint given, const Unsealed& draft,
                       Unsealed& record) {
  if (record.state.tenant_key != draft.state.tenant_key)
    return Invalid("tenant: the endpoint with this id is another's");
  if (!kinds::SameChoice(record.endpoint, draft.endpoint))
    return Invalid("kind: cannot change, nor can audit_format");
  RETURN_IF_ERROR(record.secrets.status());
  const auto& brought = draft.secrets->current();
  if (!given.secret().empty())
    record.secrets->mutable_current()->set_secret(brought.secret());
  if (!given.signing_key().empty())
    record.secrets->mutable_current()->set_ed25519_seed(brought.ed25519_seed());
  if (given.status() != Endpoint::STATUS_UNSPECIFIED)
    record.endpoint.set_status(given.status());
  if (given.external_id().empty() && !IsFromSvix(given))
    given.set_external_id(record.endpoint.external_id());
  // A portal may have set it since the file was made.
  if (record.endpoint.customer_types_only())
    given.set_customer_types_only(true);
  // A file from the earlier release lacks these, and must not lift a filter, an
  // alarm, a transformation or a way of connecting.
  if (record.endpoint.critical()) given.set_critical(true);
  if (given.channels().empty() && !IsFromSvix(given))
    *given.mutable_channels() = record.endpoint.channels();
  if (record.endpoint.has_audit_output() && !given.has_audit_output())
    *given.mutable_audit_output() = record.endpoint.audit_output();
  if (record.endpoint.has_oauth2() && !given.has_oauth2())
    *given.mutable_oauth2() = record.endpoint.oauth2();
  if (record.endpoint.has_tls() && !given.has_tls())
    *given.mutable_tls() = record.endpoint.tls();
  if (given.cloudevents() == Endpoint::CLOUD_EVENTS_UNSPECIFIED)
    given.set_cloudevents(record.endpoint.cloudevents());
  if (given.transformation().empty())
    given.set_transformation(record.endpoint.transformation());
  return ApplyFields(call, given, AllFields(), record);
}

absl::StatusOr<Imported> ImportOne(db::Transaction& tx, const Call& call,
                                   const Endpoint& given, bool dry_run) {
  if (!Endpoint::Status_IsValid(given.status()))
    return Invalid("status: is not ACTIVE, PAUSED or DISABLED");
  ASSIGN_OR_RETURN(Unsealed draft, NewEndpoint(call, given));
  ASSIGN_OR_RETURN(const std::optional<EndpointId> existing,
                   Identify(tx, call, given, draft));
  Imported result;
  result.set_outcome(existing ? Imported::UPDATED : Imported::CREATED);
  if (!existing && dry_run) return result;
  if (!existing) RETURN_IF_ERROR(WriteUnsealed(tx, call, draft));

  const EndpointId id = existing.value_or(draft.id);
  result.set_id(FormatEndpointId(id));
  RETURN_IF_ERROR(queue::LockStates(tx, call.defaults, {&id, 1}).status());
  const absl::StatusOr<Unsealed> before = ReadUnsealed(tx, call, id);
  if (absl::IsNotFound(before.status()))
    return absl::AbortedError(
        "an endpoint was deleted during the import; repeat it");
  ASSIGN_OR_RETURN(Unsealed record, before);
  RETURN_IF_ERROR(MakeMatch(call, given, draft, record));
  const bool differs = !SameSettings(*before, record);
  if (existing && !differs) result.set_outcome(Imported::UNCHANGED);
  if (dry_run || result.outcome() == Imported::UNCHANGED) return result;

  if (differs) {
    RETURN_IF_ERROR(FollowChange(tx, before->endpoint, record));
    const Endpoint& endpoint = record.endpoint;
    record.state.ChangePolicy(
        kinds::PolicyOf(endpoint.kind(), call.defaults, endpoint.policy()),
        tx.now());
    record.state.SetPaused(endpoint.status() != Endpoint::ACTIVE, tx.now());
    RETURN_IF_ERROR(WriteUnsealed(tx, call, record));
    queue::StoreStates(tx, {{id, record.state}});
  }
  RETURN_IF_ERROR(call.Audit(tx, EndpointChange(record, "endpoint.import")));
  return result;
}

// Whether an error is about one endpoint, and not about the call.
bool IsRefusal(const absl::Status& status) {
  return absl::IsInvalidArgument(status) || absl::IsPermissionDenied(status) ||
         absl::IsAlreadyExists(status) || absl::IsFailedPrecondition(status);
}

absl::StatusOr<Endpoint> WithSecrets(const Unsealed& record) {
  RETURN_IF_ERROR(record.secrets.status());
  Endpoint endpoint = record.endpoint;
  endpoint.clear_health();
  *endpoint.mutable_headers() = record.secrets->headers();
  const kinds::Kind& kind = kinds::Of(endpoint.kind());
  kinds::Reveal(*record.secrets, endpoint);
  if (kind.signs) {
    endpoint.set_secret(record.secrets->current().secret());
    endpoint.set_signing_key(wire::SigningKeyText(record.secrets->current()));
  }
  return endpoint;
}

}  // namespace

absl::StatusOr<v1::ImportEndpointsResponse> ImportEndpoints(
    const Call& call, const v1::ImportEndpointsRequest& request) {
  if (request.endpoints().empty() || request.endpoints_size() > kMostImported)
    return Invalid("endpoints: needs 1 to {}", kMostImported);
  v1::ImportEndpointsResponse response;
  for (Endpoint given : request.endpoints()) {
    const absl::Status prepared = PrepareTransformation(call, given);
    // Each has a transaction of its own, so that none stays locked for the rest
    // of the call.
    const absl::StatusOr<Imported> result =
        prepared.ok() ? call.db.Transact([&](db::Transaction& tx) {
          return ImportOne(tx, call, given, request.dry_run());
        })
                      : prepared;
    Imported& reported = *response.add_results();
    if (IsRefusal(result.status())) {
      reported.set_outcome(Imported::REFUSED);
      reported.set_error(std::string(Message(result.status())));
    } else {
      ASSIGN_OR_RETURN(reported, result);
    }
  }
  return response;
}

absl::StatusOr<v1::ExportEndpointsResponse> ExportEndpoints(
    const Call& call, const v1::ExportEndpointsRequest& request) {
  v1::ListEndpointsRequest listing;
  listing.set_tenant(request.tenant());
  listing.set_page_size(request.page_size());
  listing.set_page_token(request.page_token());
  return call.db.Transact(
      [&](db::Transaction& tx) -> absl::StatusOr<v1::ExportEndpointsResponse> {
        ASSIGN_OR_RETURN(const EndpointPage page,
                         ReadEndpointPage(tx, call, listing));
        v1::ExportEndpointsResponse response;
        for (const Unsealed& record : page.records) {
          ASSIGN_OR_RETURN(*response.add_endpoints(), WithSecrets(record));
        }
        response.set_next_page_token(page.next_token);
        RETURN_IF_ERROR(call.Audit(
            tx,
            {.action = "endpoint.export",
             .context = fmt::format(R"({{"request":{},"endpoints":{}}})",
                                    ToJson(request), page.records.size())}));
        return response;
      });
}

absl::StatusOr<v1::EndpointSecret> GetEndpointSecret(
    const Call& call, const v1::GetEndpointSecretRequest& request) {
  ASSIGN_OR_RETURN(const EndpointId id,
                   Annotate("id", ParseEndpointId(request.id())));
  return call.db.Transact(
      [&](db::Transaction& tx) -> absl::StatusOr<v1::EndpointSecret> {
        ASSIGN_OR_RETURN(const Unsealed record, ReadUnsealed(tx, call, id));
        ASSIGN_OR_RETURN(const Endpoint endpoint, WithSecrets(record));
        if (endpoint.secret().empty())
          return absl::FailedPreconditionError(fmt::format(
              "id: {} has no secret", kinds::Of(endpoint.kind()).noun));
        RETURN_IF_ERROR(
            call.Audit(tx, {"endpoint.read_secret",
                            audit::ScopeOf(endpoint.tenant()), endpoint.id()}));
        v1::EndpointSecret secret;
        secret.set_secret(endpoint.secret());
        return secret;
      });
}

}  // namespace postern::admin
