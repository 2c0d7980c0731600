#include "services/admin/endpoints/rules.h"

#include <absl/strings/ascii.h>
#include <google/protobuf/util/field_mask_util.h>

#include <algorithm>
#include <map>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/events/channels.h"
#include "libs/common/domain/events/filters.h"
#include "libs/common/domain/events/types.h"
#include "libs/common/domain/guard/url.h"
#include "libs/common/domain/ids.h"
#include "libs/common/domain/kinds/credentials.h"
#include "libs/common/domain/kinds/kind.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/domain/scripts/transformation.h"
#include "libs/common/domain/wire/secrets.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/queue/states.h"
#include "postern/v1/endpoint_service.pb.h"
#include "services/admin/endpoints/portal.h"

namespace postern::admin {
namespace {

using google::protobuf::FieldMask;
using google::protobuf::util::FieldMaskUtil;
using v1::Endpoint;

constexpr size_t kDescriptionBytes = 1'024;
constexpr size_t kMostLabels = 20;
constexpr size_t kLabelNameBytes = 63;
constexpr size_t kNameBytes = 255;
// More would not fit in an audit entry.
constexpr int kMostAuditedTypes = 20;

absl::Status CheckMask(const FieldMask& mask) {
  if (mask.paths().empty()) return Invalid("update_mask: names no field");
  for (const std::string& path : mask.paths()) {
    if (std::ranges::count(path, '.') > 1 || path.ends_with('.') ||
        !FieldMaskUtil::IsValidPath<Endpoint>(path) ||
        !FieldMaskUtil::IsPathInFieldMask(path, AllFields())) {
      return Invalid("update_mask: \"{}\" is not a field that can be updated",
                     Printable(path));
    }
  }
  return absl::OkStatus();
}

absl::Status SetOwner(const Call& call, const Endpoint& given,
                      Endpoint& endpoint) {
  endpoint.set_environment(call.caller.environment());
  const bool all_tenants =
      given.all_tenants() || kinds::Of(given.kind()).for_all_tenants;
  if (all_tenants)
    RETURN_IF_ERROR(
        Annotate("all_tenants",
                 call.Check(access::Action::kChange,
                            access::Environment{endpoint.environment()})));
  endpoint.set_all_tenants(all_tenants);
  ASSIGN_OR_RETURN(*endpoint.mutable_tenant(), call.Tenant(given.tenant()));
  if (endpoint.tenant().empty() != all_tenants)
    return Invalid("tenant: give either a tenant or all_tenants");
  return absl::OkStatus();
}

absl::Status CheckImportedId(const std::string& id) {
  if (id.empty() || id.starts_with(kEndpointPrefix))
    return CheckText("imported_id", id, kNameBytes);
  return Invalid("imported_id: must begin {}", kEndpointPrefix);
}

absl::Status SetKeys(const Endpoint& given, Unsealed& record) {
  const kinds::Kind& kind = kinds::Of(record.endpoint.kind());
  if (!kind.signs)
    return kinds::CheckAbsent(kind,
                              {{"secret", !given.secret().empty()},
                               {"signing_key", !given.signing_key().empty()}});
  ASSIGN_OR_RETURN(*record.secrets->mutable_current(),
                   wire::MakeSigningKeys(given.secret(), given.signing_key()));
  return absl::OkStatus();
}

// Some rules depend on whether a portal or the host wrote a field. Giving the
// same value again changes nothing.
void NoteAuthors(const Call& call, const Endpoint& given, const FieldMask& mask,
                 Unsealed& record) {
  const bool by_portal = access::IsCustomer(call.caller);
  internal::v1::EndpointSecrets& secrets = *record.secrets;
  const auto sets = [&](const char* path) {
    return FieldMaskUtil::IsPathInFieldMask(path, mask);
  };
  const auto sorted = [](const auto& headers) {
    return std::map<std::string, std::string>(headers.begin(), headers.end());
  };
  if (sets("transformation") &&
      given.transformation() != record.endpoint.transformation())
    secrets.set_transformation_by_portal(by_portal);
  if (sets("headers") && sorted(given.headers()) != sorted(secrets.headers()))
    secrets.set_headers_by_portal(by_portal);
  if (sets("types") && by_portal &&
      !std::ranges::equal(given.types(), record.endpoint.types())) {
    secrets.clear_portal_types();
    for (const std::string& pattern : given.types())
      secrets.add_portal_types(std::string(Trim(pattern)));
  }
}

}  // namespace

absl::StatusOr<Unsealed> NewEndpoint(const Call& call, const Endpoint& given) {
  Unsealed record{{.id = RandomId()}};
  Endpoint& endpoint = record.endpoint;
  RETURN_IF_ERROR(SetOwner(call, given, endpoint));
  RETURN_IF_ERROR(kinds::Choose(given, endpoint));
  RETURN_IF_ERROR(CheckImportedId(given.imported_id()));
  endpoint.set_imported_id(given.imported_id());
  endpoint.set_internal(given.internal());
  endpoint.set_status(Endpoint::ACTIVE);
  record.state.tenant_key = endpoints::TenantKeyOf(endpoint);
  RETURN_IF_ERROR(call.Check(access::Action::kChange, record.resource()));

  RETURN_IF_ERROR(SetKeys(given, record));
  RETURN_IF_ERROR(ApplyFields(call, given, AllFields(), record));
  return record;
}

absl::Status PrepareTransformation(const Call& call, v1::Endpoint& given) {
  if (Trim(given.transformation()).empty()) given.clear_transformation();
  if (const auto chat = given.transformation_template()) {
    if (!given.transformation().empty())
      return Invalid("transformation_template: give either this or the code");
    ASSIGN_OR_RETURN(*given.mutable_transformation(), scripts::CodeOf(chat));
    given.clear_transformation_template();
  }
  if (given.transformation().empty()) return absl::OkStatus();
  RETURN_IF_ERROR(CheckTransformationsAreOffered(call));
  return scripts::CheckTransformation(call.Sandbox(), given.transformation());
}

absl::Status ApplyFields(const Call& call, const Endpoint& given,
                         const FieldMask& mask, Unsealed& record) {
  RETURN_IF_ERROR(CheckMask(mask));
  RETURN_IF_ERROR(record.secrets.status());
  const auto sets = [&](const char* path) {
    return FieldMaskUtil::IsPathInFieldMask(path, mask);
  };

  Endpoint& endpoint = record.endpoint;

  NoteAuthors(call, given, mask, record);
  FieldMaskUtil::MergeOptions replace;
  replace.set_replace_message_fields(true);
  replace.set_replace_repeated_fields(true);
  const Endpoint before = endpoint;
  FieldMaskUtil::MergeMessageTo(given, mask, replace, &endpoint);
  // They may be the host's, and allow more than the host meant them for.
  if (access::IsCustomer(call.caller) &&
      !kinds::SameUseOfCredentials(before, endpoint))
    record.secrets->clear_credentials();
  endpoint.DiscardUnknownFields();
  endpoint.clear_headers();
  if (sets("headers")) *record.secrets->mutable_headers() = given.headers();
  if (endpoint.policy().ByteSizeLong() == 0) endpoint.clear_policy();
  if (endpoint.wire_profile().ByteSizeLong() == 0)
    endpoint.clear_wire_profile();

  for (std::string& channel : *endpoint.mutable_channels())
    channel = std::string(Trim(channel));
  RETURN_IF_ERROR(events::CheckChannels(
      {endpoint.channels().begin(), endpoint.channels().end()}));

  const bool moves =
      sets("url") || sets("internal") || sets("oauth2.token_url");
  RETURN_IF_ERROR(kinds::Configure(
      {endpoint, *record.secrets, moves ? &call.guard : nullptr}));

  RETURN_IF_ERROR(events::CheckFilters(endpoint));
  RETURN_IF_ERROR(
      CheckText("description", endpoint.description(), kDescriptionBytes));
  RETURN_IF_ERROR(CheckNames(endpoint.external_id(), endpoint.labels()));
  return policy::CheckOverrides(endpoint.policy(), call.settings);
}

absl::Status FollowChange(db::Transaction& tx, const Endpoint& before,
                          Unsealed& record) {
  const Endpoint& endpoint = record.endpoint;
  if (endpoint.cloudevents() != before.cloudevents() && record.state.owed > 0)
    return absl::FailedPreconditionError(
        "cloudevents: cannot change while deliveries are owed, since a retry "
        "must have the same bytes; let them finish, or discard them");
  if (endpoint.transformation().empty() != before.transformation().empty())
    record.secrets->set_allocated_transformation_toggled_at(
        NewTimestamp(tx.now()));

  // What was seen of an old URL says nothing of a new one, which is therefore
  // tried at once.
  if (endpoint.url() == before.url()) return absl::OkStatus();
  record.state.ResetHealth();
  record.state.moved_at = tx.now();
  return queue::HastenRetries(tx, record.id);
}

const FieldMask& AllFields() {
  static const FieldMask kMask = [] {
    FieldMask mask;
    FieldMaskUtil::FromString(
        "url,types,description,ordered,internal,headers,external_id,labels,"
        "filters,customer_types_only,policy,wire_profile,audit_output,critical,"
        "channels,oauth2,tls,cloudevents,aws,login,rabbitmq,mail_from,"
        "transformation",
        &mask);
    return mask;
  }();
  return kMask;
}

absl::Status CheckNames(
    const std::string& external_id,
    const google::protobuf::Map<std::string, std::string>& labels) {
  if (labels.size() > kMostLabels)
    return Invalid("labels: has more than {}", kMostLabels);
  for (const auto& [name, value] : labels) {
    if (name.size() > kLabelNameBytes || !events::IsTypeName(name))
      return Invalid("labels: the name \"{}\" is not 1 to {} of A-Za-z0-9_.:/-",
                     Printable(name), kLabelNameBytes);
    RETURN_IF_ERROR(CheckText("labels." + name, value, kNameBytes));
    if (std::ranges::any_of(value, absl::ascii_iscntrl))
      return Invalid(
          "labels.{}: contains a line break or other control character", name);
  }
  return CheckText("external_id", external_id, kNameBytes);
}

Change EndpointChange(const endpoints::Record& record, std::string_view action,
                      const FieldMask& mask) {
  const Endpoint& endpoint = record.endpoint;
  v1::UpdateEndpointRequest facts;
  Endpoint& told = *facts.mutable_endpoint();
  told.set_kind(endpoint.kind());
  // The tenant can read this entry, and must not learn where the host's own
  // endpoints lead.
  if (!access::BelongsToHost(record.resource())) {
    // Only the origin is kept, since a path or a query can hold a token.
    told.set_url(std::string(guard::OriginOf(endpoint.url())));
    told.mutable_types()->Add(
        endpoint.types().begin(),
        endpoint.types().begin() +
            std::min(endpoint.types_size(), kMostAuditedTypes));
  }
  for (const std::string& path : AllFields().paths()) {
    if (std::ranges::any_of(mask.paths(), [&](const std::string& given) {
          return given.starts_with(path);
        }))
      facts.mutable_update_mask()->add_paths(path);
  }
  if (std::ranges::count(mask.paths(), "status") > 0)
    told.set_status(endpoint.status());
  return {action, audit::ScopeOf(endpoint.tenant()),
          FormatEndpointId(record.id), ToJson(facts)};
}

}  // namespace postern::admin
