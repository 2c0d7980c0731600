#include "libs/common/store/queue/leases.h"

#include <algorithm>
#include <map>
#include <utility>

#include "libs/common/domain/policy/endpoint_state.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/queue/entry.h"
#include "libs/common/store/queue/sql.h"
#include "postern/v1/delivery.pb.h"

namespace postern::queue {
namespace {

// A lease takes on tenants until each could have this many requests. Fewer
// would spread it over more endpoints, and each endpoint costs as much as a
// request or two.
constexpr int kTenantShare = 32;
constexpr int kMostEndpointsOfTenant = 128;
constexpr int kMostHeldAtOnce = 500;

Candidate ToCandidate(const auto& row) {
  Candidate candidate{.id = row.id,
                      .tenant_key = std::string(row.tenant_key),
                      .sealed_secrets = row.secrets,
                      .moved_at = row.moved_at};
  v1::Endpoint& endpoint = candidate.endpoint;
  endpoint.set_environment(std::string(EnvironmentOf(row.tenant_key)));
  endpoint.set_url(std::string(row.url));
  endpoint.set_internal(row.internal);
  endpoint.set_customer_types_only(row.customer_types_only);
  endpoint.set_audit_format(
      static_cast<v1::Endpoint::AuditFormat>(row.audit_format));
  endpoint.MergeFromString(row.options);
  if (!row.wire_profile.empty())
    endpoint.mutable_wire_profile()->ParseFromString(row.wire_profile);
  return candidate;
}

Lease ToLease(const sql::QueueLease::Row& row, int64_t token) {
  return {.key = {Stage::kLeased, row.endpoint_id, row.sequence, token},
          .webhook = {.id = {row.event_id, row.endpoint_id},
                      .sequence = row.sequence,
                      .bare_payload = row.bare_payload,
                      .event_id_as_id = row.event_id_as_id,
                      .type = row.type,
                      .tenant = row.tenant,
                      .idempotency_key = row.idempotency_key,
                      .ordering_key = row.ordering_key,
                      .traceparent = row.traceparent,
                      .payload = row.payload},
          .redacted = row.redacted,
          .attempts = row.attempts,
          .awaited = row.ordered};
}

// An endpoint that serves all tenants has one queue, which one of them may have
// flooded. So half of its quota goes evenly to its tenants' first entries,
// wherever those are, or nearly all of it while some of them yield. It returns
// their sequences, and shortens `quota` by them.
absl::StatusOr<std::vector<int64_t>> PickOvertakers(
    db::Transaction& tx, const policy::EndpointState& state, Quota& quota) {
  std::vector<int64_t> sequences;
  if (!state.ServesAllTenants() || state.ready < kCrowdedQueue ||
      state.health.BreakerOpen(state.policy))
    return sequences;
  // What cannot be divided, one request or one large payload, goes either way
  // at random.
  const int64_t random = RandomId();
  const int lucky = static_cast<int>(random % 2);
  const int parts = quota.yielding.empty() ? 2 : 16;
  const int front =
      static_cast<int>((quota.count + random / 2 % parts) / parts);
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::QueueFindByTenant{
                                        .endpoint_id = quota.endpoint,
                                        .front = front,
                                        .head = quota.head,
                                        .limit = quota.count - front,
                                        .skipped = {quota.yielding, TenantHash},
                                        .start = random}));
  const int front_bytes = quota.bytes / 2;
  for (const auto& row : rows) {
    const bool fits = quota.bytes - row.payload_bytes >= front_bytes;
    if (!fits && (lucky == 0 || !sequences.empty())) break;
    sequences.push_back(row.sequence);
    --quota.count;
    quota.bytes -= row.payload_bytes;
  }
  if (!quota.yielding.empty() && !sequences.empty()) quota.count = front;
  return sequences;
}

}  // namespace

absl::StatusOr<bool> AnyRunnable(db::Database& db) {
  ASSIGN_OR_RETURN(const auto rows, db.Poll(sql::StatePeek{}));
  return !rows.empty();
}

absl::StatusOr<Picked> PickCandidates(db::Transaction& tx,
                                      std::string_view after_tenant,
                                      int requests,
                                      const policy::Tenants& skipped) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::StatePick{
                                        .after_tenant = after_tenant,
                                        .max_endpoints = kMostEndpointsOfTenant,
                                        .max_held = kMostHeldAtOnce,
                                        .requests = requests,
                                        .share = kTenantShare,
                                        .skipped = skipped}));
  Picked picked;
  std::vector<EndpointId> held;
  for (const auto& row : rows) {
    if (row.enough) picked.last_tenant = row.tenant_key;
    if (row.held) {
      held.push_back(row.id);
    } else {
      picked.candidates.emplace_back(ToCandidate(row)).tenant_is_limited =
          row.limited;
    }
  }
  if (held.empty()) return picked;
  ASSIGN_OR_RETURN(held,
                   tx.QueryColumn(sql::StateSetAside{.endpoint_ids = held}));
  picked.set_aside = !held.empty();
  return picked;
}

db::Later<std::vector<Candidate>> AskCandidates(
    db::Transaction& tx, std::span<const EndpointId> endpoints) {
  return tx.Ask(
      sql::StateOffer{.endpoint_ids = endpoints}, [](const auto& rows) {
        return rows.Map([](const auto& row) { return ToCandidate(row); });
      });
}

absl::StatusOr<std::vector<EndpointId>> FindClaimable(
    db::Database& db, const std::set<EndpointId>& endpoints) {
  return db.Transact([&](db::Transaction& tx) {
    return tx.QueryColumn(sql::StateFindClaimable{.endpoint_ids = endpoints});
  });
}

absl::Status AimProbe(db::Transaction& tx, Quota& quota) {
  ASSIGN_OR_RETURN(const auto probe,
                   tx.Query(sql::QueuePickProbe{.endpoint_id = quota.endpoint,
                                                .head = quota.head}));
  if (!probe.empty()) quota.head = probe[0].sequence;
  return absl::OkStatus();
}

absl::StatusOr<absl::Time> IsolateFailed(db::Transaction& tx, Quota& quota) {
  ASSIGN_OR_RETURN(const auto untried, tx.Query(sql::QueueCountUntried{
                                           .endpoint_id = quota.endpoint,
                                           .head = quota.head,
                                           .limit = quota.count}));
  quota.count = std::max(static_cast<int>(untried[0].count), 1);
  return untried[0].clock;
}

absl::StatusOr<Leases> TakeLeases(db::Transaction& tx, Writer& writer,
                                  std::span<const Quota> quotas, int64_t bytes,
                                  absl::Duration length) {
  sql::QueueLease::Quotas batch;
  std::map<EndpointId, events::TypeSet> only_types;
  std::set<std::pair<EndpointId, int64_t>> overtakers;
  for (Quota quota : quotas) {
    ASSIGN_OR_RETURN(
        const std::vector<int64_t> sequences,
        PickOvertakers(tx, writer.states().at(quota.endpoint), quota));
    for (const int64_t sequence : sequences) {
      overtakers.emplace(quota.endpoint, sequence);
      batch.Add(
          {.id = quota.endpoint, .head = sequence, .count = 1, .bytes = 1});
    }
    batch.Add({.id = quota.endpoint,
               .head = quota.head,
               .count = quota.count,
               .bytes = quota.bytes});
    only_types[quota.endpoint] = quota.only_types;
  }
  const int64_t token = RandomId();
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::QueueLease{.length = length,
                                                             .max_bytes = bytes,
                                                             .quotas = batch,
                                                             .token = token}));

  Leases leases{.storage = rows.storage()};
  std::vector<EntryKey> expired;
  std::vector<EntryKey> hidden;
  for (const auto& row : rows) {
    const Lease lease = ToLease(row, token);
    writer.StateOf(lease.key).OnLeased(
        row.sequence, row.payload_bytes, tx.now(),
        overtakers.contains({row.endpoint_id, row.sequence}));
    if (row.expired) {
      expired.push_back(lease.key);
    } else if (!events::Includes(only_types[row.endpoint_id], row.type)) {
      hidden.push_back(lease.key);
    } else {
      leases.taken.push_back(lease);
    }
  }
  RETURN_IF_ERROR(writer.ExhaustAll(expired, v1::Delivery::EVENT_EXPIRED));
  RETURN_IF_ERROR(writer.ExhaustAll(hidden, v1::Delivery::TYPE_HIDDEN));
  for (Lease& lease : leases.taken)
    lease.awaited = lease.awaited || writer.StateOf(lease.key).AwaitsOutcomes();
  return leases;
}

absl::StatusOr<std::set<EntryKey>> ExtendLeases(db::Transaction& tx,
                                                std::span<const EntryKey> keys,
                                                absl::Duration length) {
  sql::QueueExtend::Keys batch;
  for (const EntryKey& key : keys)
    batch.Add({.endpoint_id = key.endpoint,
               .sequence = key.sequence,
               .token = key.token});
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::QueueExtend{.keys = batch, .length = length}));
  std::set<EntryKey> extended;
  for (const auto& row : rows) extended.insert(ToEntryKey(row));
  return extended;
}

}  // namespace postern::queue
