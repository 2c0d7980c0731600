#include "libs/common/store/endpoints/endpoints.h"

#include <absl/time/time.h>

#include <algorithm>

#include "libs/common/domain/events/filters.h"
#include "libs/common/domain/kinds/connection.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/domain/policy/health.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/deliveries/deliveries.h"
#include "libs/common/store/endpoints/sql.h"
#include "libs/common/store/queue/states.h"

namespace postern::endpoints {
namespace {

using v1::Endpoint;

// A fan-out that began before an endpoint was deleted still needs its state.
constexpr absl::Duration kPruningGrace = absl::Hours(1);

v1::EndpointHealth ShowHealth(const policy::EndpointState& state) {
  const policy::Health& health = state.health;
  v1::EndpointHealth shown;
  shown.set_consecutive_failures(health.consecutive_failures);
  shown.set_allocated_failing_since(NewTimestamp(health.failing_since));
  if (health.BreakerOpen(state.policy)) {
    shown.set_allocated_circuit_opened_at(
        NewTimestamp(health.circuit_opened_at));
    shown.set_allocated_circuit_closes_at(
        NewTimestamp(health.circuit_closes_at));
  }
  shown.set_allocated_last_success_at(NewTimestamp(health.last_success_at));
  shown.set_last_error(health.last_error);
  shown.set_gone(health.gone);
  return shown;
}

Endpoint ToEndpoint(const sql::EndpointRead::Row& row) {
  Endpoint endpoint;
  endpoint.set_id(FormatEndpointId(row.endpoint_id));
  endpoint.set_environment(std::string(EnvironmentOf(row.tenant_key)));
  endpoint.set_tenant(std::string(TenantOf(row.tenant_key)));
  endpoint.set_all_tenants(endpoint.tenant().empty());
  endpoint.set_kind(static_cast<Endpoint::Kind>(row.kind));
  endpoint.set_audit_format(
      static_cast<Endpoint::AuditFormat>(row.audit_format));
  endpoint.set_url(std::string(row.url));
  endpoint.set_description(std::string(row.description));
  endpoint.set_external_id(std::string(row.external_id));
  endpoint.set_imported_id(std::string(row.imported_id));
  endpoint.mutable_types()->Add(row.types.begin(), row.types.end());
  endpoint.mutable_channels()->Add(row.channels.begin(), row.channels.end());
  for (const std::string& label : row.labels) {
    const size_t equals = label.find('=');
    (*endpoint.mutable_labels())[label.substr(0, equals)] =
        label.substr(equals + 1);
  }
  Endpoint::Status status{};
  Endpoint::Status_Parse(std::string(row.status), &status);
  endpoint.set_status(status);
  endpoint.set_ordered(row.ordered);
  endpoint.set_internal(row.internal);
  endpoint.set_customer_types_only(row.customer_types_only);
  endpoint.set_allocated_created_at(NewTimestamp(row.created_at));
  endpoint.set_allocated_updated_at(NewTimestamp(row.updated_at));
  endpoint.set_critical(row.critical);
  endpoint.MergeFromString(row.filters);
  endpoint.MergeFromString(row.options);
  if (!row.wire_profile.empty())
    endpoint.mutable_wire_profile()->ParseFromString(row.wire_profile);
  if (!row.policy.empty())
    endpoint.mutable_policy()->ParseFromString(row.policy);
  return endpoint;
}

absl::StatusOr<std::optional<EndpointId>> FindOne(db::Transaction& tx,
                                                  const auto& statement) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(statement));
  if (rows.empty()) return std::nullopt;
  return rows[0].id;
}

// A name that the endpoint has already is not locked, since that would come
// after its state's lock.
absl::Status ClaimName(db::Transaction& tx, const Record& record,
                       const std::string& name, decltype(FindImported) find) {
  const std::string tenant_key = TenantKeyOf(record.endpoint);
  ASSIGN_OR_RETURN(std::optional<EndpointId> holder,
                   find(tx, tenant_key, name));
  if (holder == record.id) return absl::OkStatus();
  ASSIGN_OR_RETURN(holder, LockAndFind(tx, tenant_key, name, find));
  if (!holder) return absl::OkStatus();
  return absl::AlreadyExistsError(FormatEndpointId(*holder) +
                                  " has it already");
}

}  // namespace

absl::StatusOr<std::optional<Record>> Read(db::Transaction& tx,
                                           const policy::Policy& defaults,
                                           EndpointId id) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::EndpointRead{.id = id}));
  if (rows.empty()) return std::nullopt;
  const auto& row = rows[0];
  Record record{.id = id,
                .endpoint = ToEndpoint(row),
                .sealed_secrets = row.secrets,
                .stored_features = row.features,
                .state = queue::ToState(row, defaults)};
  *record.endpoint.mutable_health() = ShowHealth(record.state);
  if (const auto end = row.certificate_expires_at) {
    v1::EndpointHealth& health = *record.endpoint.mutable_health();
    health.set_allocated_certificate_expires_at(NewTimestamp(*end));
    health.set_certificate_expiring(*end <
                                    tx.now() + kinds::kCertificateWarning);
  }
  if (row.tenant_rate_clock && !kinds::Of(row.kind).pulled)
    record.state.tenant_rate_clock = *row.tenant_rate_clock;
  if (row.held_at) record.hold = {std::string(row.hold_scope), *row.held_at};
  return record;
}

absl::Status Write(db::Transaction& tx, const Record& record) {
  const Endpoint& endpoint = record.endpoint;
  const std::string tenant_key = TenantKeyOf(endpoint);
  RETURN_IF_ERROR(Annotate(
      "external_id",
      ClaimName(tx, record, endpoint.external_id(), FindByExternalId)));
  RETURN_IF_ERROR(
      Annotate("imported_id",
               ClaimName(tx, record, endpoint.imported_id(), FindImported)));

  RETURN_IF_ERROR(tx.Execute(sql::EndpointWrite{
      .audit_format = endpoint.audit_format(),
      .certificate_expires_at = kinds::CertificateExpiry(endpoint),
      .channels = endpoint.channels(),
      .customer_types_only = endpoint.customer_types_only(),
      .description = endpoint.description(),
      .environment = endpoint.environment(),
      .external_id = endpoint.external_id(),
      .features = kinds::FeaturesOf(endpoint),
      .filters = events::EncodeFilters(endpoint),
      .id = record.id,
      .imported_id = endpoint.imported_id(),
      .internal = endpoint.internal(),
      .kind = endpoint.kind(),
      .labels = EncodeLabels(endpoint.labels()),
      .options = kinds::EncodeOptions(endpoint),
      .ordered = endpoint.ordered(),
      .secrets = record.sealed_secrets,
      .status = Endpoint::Status_Name(endpoint.status()),
      .tenant_key = tenant_key,
      .types = endpoint.types(),
      .url = endpoint.url(),
      .wire_profile = endpoint.wire_profile().SerializeAsString()}));
  return queue::ConfigureState(tx, record.id, tenant_key, endpoint);
}

absl::Status Delete(db::Transaction& tx, EndpointId id) {
  return tx.Execute(sql::EndpointDelete{.id = id});
}

absl::StatusOr<std::vector<UrlSpan>> ListUrls(db::Transaction& tx,
                                              EndpointId id) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::UrlList{.id = id}));
  return rows.Map([](const auto& row) {
    return UrlSpan{row.began_at, row.ended_at, row.internal,
                   std::string(row.url)};
  });
}

absl::StatusOr<std::map<std::string, int64_t>> CountFeatures(
    db::Transaction& tx, int limit) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::FeatureCount{.limit = limit}));
  std::map<std::string, int64_t> counts;
  for (const auto& row : rows) counts.emplace(row.name, row.count);
  return counts;
}

absl::StatusOr<int64_t> CountExpiringCertificates(db::Transaction& tx) {
  return tx.QueryValue(sql::CertificateCountExpiring{
      .limit = 10'000, .within = kinds::kCertificateWarning});
}

absl::Status LockName(db::Transaction& tx, std::string_view tenant_key,
                      std::string_view name) {
  return tx.Execute(sql::NameLock{.name = name, .tenant_key = tenant_key});
}

absl::StatusOr<std::optional<EndpointId>> FindByExternalId(
    db::Transaction& tx, std::string_view tenant_key,
    std::string_view external_id) {
  if (external_id.empty()) return std::nullopt;
  return FindOne(tx, sql::EndpointFindByExternalId{.external_id = external_id,
                                                   .tenant_key = tenant_key});
}

absl::StatusOr<std::optional<EndpointId>> FindImported(
    db::Transaction& tx, std::string_view tenant_key,
    std::string_view imported_id) {
  if (imported_id.empty()) return std::nullopt;
  return FindOne(tx, sql::EndpointFindImported{.imported_id = imported_id,
                                               .tenant_key = tenant_key});
}

absl::StatusOr<std::optional<EndpointId>> LockAndFind(
    db::Transaction& tx, std::string_view tenant_key, std::string_view name,
    decltype(FindImported) find) {
  if (name.empty()) return std::nullopt;
  RETURN_IF_ERROR(LockName(tx, tenant_key, name));
  return find(tx, tenant_key, name);
}

absl::StatusOr<int> Purge(db::Transaction& tx, const policy::Policy& defaults,
                          std::string_view tenant_key, int limit) {
  ASSIGN_OR_RETURN(const std::vector<EndpointId> ids,
                   tx.QueryColumn(sql::EndpointFindUnpurged{
                       .limit = limit, .tenant_key = tenant_key}));
  if (ids.empty()) return 0;
  ASSIGN_OR_RETURN(queue::States states, queue::LockStates(tx, defaults, ids));
  for (auto& [id, state] : states) {
    state.deleted = true;
    state.health = {};
  }
  queue::StoreStates(tx, states);
  RETURN_IF_ERROR(tx.Execute(sql::EndpointPurge{.ids = ids}));
  return ids.size();
}

absl::StatusOr<Pruned> Prune(db::Transaction& tx, const Chunk& chunk) {
  ASSIGN_OR_RETURN(
      const auto walked,
      tx.Query(sql::EndpointFindDead{
          .after = chunk.after.number,
          .cutoff = std::min(chunk.cutoff, tx.now() - kPruningGrace),
          .limit = chunk.size}));
  std::vector<EndpointId> dead;
  int seen = 0;
  EndpointId last = 0;
  for (const auto& row : walked) {
    if (row.dead) dead.push_back(row.id);
    last = row.id;
    ++seen;
  }
  if (!chunk.dry_run && !dead.empty()) {
    RETURN_IF_ERROR(deliveries::EraseSequences(tx, dead));
    RETURN_IF_ERROR(queue::EraseStates(tx, dead));
    RETURN_IF_ERROR(tx.Execute(sql::EndpointErase{.ids = dead}));
  }
  return Pruned{std::ssize(dead), seen == chunk.size, {.number = last}};
}

constinit const SealedTable kSealedSecrets =
    MakeSealedTable<sql::EndpointCountSealed, sql::EndpointFindSealed,
                    sql::EndpointReseal>(kEndpointPrefix);

std::string TenantKeyOf(const Endpoint& endpoint) {
  return endpoint.all_tenants()
             ? endpoint.environment()
             : TenantKey(endpoint.environment(), endpoint.tenant());
}

std::vector<std::string> EncodeLabels(
    const google::protobuf::Map<std::string, std::string>& labels) {
  std::vector<std::string> encoded;
  encoded.reserve(labels.size());
  for (const auto& [name, value] : labels)
    encoded.push_back(name + "=" + value);
  return encoded;
}

}  // namespace postern::endpoints
