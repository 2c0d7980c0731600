#include "services/admin/endpoints/lookup.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <utility>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/access/redact.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/domain/wire/secrets.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/endpoints/search.h"
#include "libs/common/store/monitoring/releases.h"
#include "libs/common/store/position.h"
#include "services/admin/endpoints/blocker.h"
#include "services/admin/endpoints/portal.h"
#include "services/admin/etag.h"
#include "services/admin/paging.h"

namespace postern::admin {

using access::Action;

absl::StatusOr<std::optional<endpoints::Record>> ReadVisible(
    db::Transaction& tx, const Call& call, EndpointId id) {
  ASSIGN_OR_RETURN(std::optional<endpoints::Record> record,
                   endpoints::Read(tx, call.defaults, id));
  if (record && !call.May(Action::kRead, record->resource())) record.reset();
  return record;
}

absl::StatusOr<endpoints::Record> FindEndpoint(db::Transaction& tx,
                                               const Call& call,
                                               const std::string& id) {
  ASSIGN_OR_RETURN(const EndpointId endpoint,
                   Annotate("endpoint_id", ParseEndpointId(id)));
  ASSIGN_OR_RETURN(std::optional<endpoints::Record> record,
                   ReadVisible(tx, call, endpoint));
  if (!record) return Annotate("endpoint_id", NoSuchEndpoint(endpoint));
  return *std::move(record);
}

absl::StatusOr<Unsealed> ReadUnsealed(db::Transaction& tx, const Call& call,
                                      EndpointId id) {
  ASSIGN_OR_RETURN(std::optional<endpoints::Record> record,
                   ReadVisible(tx, call, id));
  if (!record || record->state.deleted)
    return Annotate("id", NoSuchEndpoint(id));
  auto secrets = kinds::OpenSecrets(call.keyring, id, record->sealed_secrets);
  return Unsealed{*std::move(record), std::move(secrets)};
}

bool SameSettings(const Unsealed& a, const Unsealed& b) {
  using google::protobuf::util::MessageDifferencer;
  return MessageDifferencer::Equals(a.endpoint, b.endpoint) &&
         a.secrets.ok() == b.secrets.ok() &&
         (!a.secrets.ok() ||
          MessageDifferencer::Equals(*a.secrets, *b.secrets));
}

absl::Status WriteUnsealed(db::Transaction& tx, const Call& call,
                           Unsealed record) {
  for (const std::string& name : kinds::FeaturesOf(record.endpoint)) {
    if (std::ranges::count(record.stored_features, name) == 0)
      RETURN_IF_ERROR(
          monitoring::CheckAllUpgraded(tx, kinds::FindFeature(name)->noun));
  }
  record.sealed_secrets =
      record.secrets.ok()
          ? wire::SealSecrets(call.keyring, record.id, *record.secrets)
          : "";
  return endpoints::Write(tx, record);
}

absl::StatusOr<v1::Endpoint> Show(db::Transaction& tx, const Call& call,
                                  const Unsealed& record) {
  v1::Endpoint shown = record.endpoint;
  shown.set_etag(EtagOf(FromProto(shown.updated_at())));
  if (const auto blocker = BlockerOf(record, tx.now()))
    *shown.mutable_health()->mutable_blocker() = *blocker;
  if (const auto& secrets = record.secrets; secrets.ok()) {
    for (const auto& [name, value] : secrets->headers())
      shown.add_header_names(name);
    std::sort(shown.mutable_header_names()->begin(),
              shown.mutable_header_names()->end());
    shown.set_public_key(
        wire::PublicKeyFor(shown.wire_profile(), secrets->current()));
    if (FromProto(secrets->previous_expires_at()) > tx.now())
      *shown.mutable_previous_secret_expires_at() =
          secrets->previous_expires_at();
  }
  access::Redact(call.caller, record.resource(), shown);
  RETURN_IF_ERROR(HideFromPortal(tx, call, record, shown));
  return shown;
}

absl::StatusOr<v1::Endpoint> ReadShown(db::Transaction& tx, const Call& call,
                                       EndpointId id) {
  ASSIGN_OR_RETURN(const Unsealed record, ReadUnsealed(tx, call, id));
  return Show(tx, call, record);
}

absl::StatusOr<EndpointPage> ReadEndpointPage(
    db::Transaction& tx, const Call& call,
    const v1::ListEndpointsRequest& request) {
  ASSIGN_OR_RETURN(const std::string tenant, call.Tenant(request.tenant()));
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  ASSIGN_OR_RETURN(Bookmark after, ParseBookmark(request.page_token()));
  const std::string& environment = call.caller.environment();
  const std::string tenant_key =
      tenant.empty() ? "" : TenantKey(environment, tenant);
  const endpoints::Query query{environment, tenant_key, request.external_id(),
                               endpoints::EncodeLabels(request.labels()),
                               request.unhealthy()};
  const bool all_match = query.labels.empty() && !query.unhealthy &&
                         !access::IsCustomer(call.caller);
  const int limit = all_match ? size + 1 : kMostScanned;
  ASSIGN_OR_RETURN(const std::vector<endpoints::Scanned> scanned,
                   endpoints::Scan(tx, query, after, limit));

  EndpointPage page;
  size_t bytes = 0;
  bool more = std::ssize(scanned) == limit;
  for (const endpoints::Scanned& endpoint : scanned) {
    if (endpoint.matches && call.May(Action::kRead, endpoint.resource())) {
      if (std::ssize(page.records) == size || bytes > kPageBytes) {
        more = true;
        break;
      }
      absl::StatusOr<Unsealed> record = ReadUnsealed(tx, call, endpoint.id);
      if (record.ok()) {
        bytes +=
            record->endpoint.ByteSizeLong() + record->sealed_secrets.size();
        page.records.push_back(*std::move(record));
      } else if (!absl::IsNotFound(record.status())) {
        return record.status();
      }
    }
    after = endpoint.bookmark;
  }
  if (more) page.next_token = ToToken(after);
  return page;
}

}  // namespace postern::admin
