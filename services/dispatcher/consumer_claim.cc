#include <absl/time/time.h>
#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <memory>
#include <utility>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/ids.h"
#include "libs/common/domain/policy/endpoint_state.h"
#include "libs/common/domain/policy/health.h"
#include "libs/common/domain/wire/request.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/wakeup.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/catalog/catalog.h"
#include "libs/common/store/endpoints/search.h"
#include "libs/common/store/queue/leases.h"
#include "libs/common/store/queue/states.h"
#include "libs/common/store/queue/writer.h"
#include "services/dispatcher/consumer.h"
#include "services/dispatcher/lease_names.h"

namespace postern::dispatcher {
namespace {

constexpr int kDefaultLimit = 10;
// This keeps a response under the 4 MB that a gRPC client accepts by default.
constexpr int kClaimBytes = 3 << 20;
constexpr absl::Duration kLongestWait = absl::Seconds(30);

struct Wanted {
  EndpointId endpoint = 0;
  int limit = 0;
  absl::Duration lease_length;
  absl::Duration wait;
};

absl::StatusOr<Wanted> ReadRequest(const v1::ClaimRequest& request,
                                   const settings::Settings& settings) {
  Wanted wanted{.limit = request.limit() == 0
                             ? kDefaultLimit
                             : std::min(request.limit(), kMostLeases),
                .wait = std::min(FromProto(request.wait()), kLongestWait)};
  if (wanted.wait < absl::ZeroDuration())
    return Invalid("wait: must not be negative");
  ASSIGN_OR_RETURN(
      wanted.endpoint,
      Annotate("endpoint_id", ParseEndpointId(request.endpoint_id())));
  if (wanted.limit < 0) return Invalid("limit: must not be negative");
  ASSIGN_OR_RETURN(wanted.lease_length, LeaseLength(request, settings));
  return wanted;
}

absl::StatusOr<endpoints::Summary> FindEndpoint(db::Transaction& tx,
                                                const v1::Key& caller,
                                                EndpointId id) {
  ASSIGN_OR_RETURN(const auto found, endpoints::Summarize(tx, {&id, 1}));
  if (found.empty() || found[0].deleted ||
      !access::May(caller, access::Action::kRead, found[0].resource()))
    return NoSuchEndpoint(id);
  RETURN_IF_ERROR(
      access::Check(caller, access::Action::kConsume, found[0].resource()));
  return found[0];
}

void Show(const queue::Lease& lease, v1::ClaimedDelivery& delivery) {
  const wire::Webhook& webhook = lease.webhook;
  delivery.set_lease(LeaseName(lease.key));
  delivery.set_delivery_id(webhook.id.ToString());
  delivery.set_event_id(webhook.id.event.ToString());
  delivery.set_sequence(webhook.sequence);
  delivery.set_attempt(lease.attempts + 1);
  delivery.set_allocated_created_at(NewTimestamp(webhook.id.event.time()));
  *delivery.mutable_type() = webhook.type;
  *delivery.mutable_tenant() = webhook.tenant;
  *delivery.mutable_payload() = webhook.payload;
  *delivery.mutable_idempotency_key() = webhook.idempotency_key;
  *delivery.mutable_traceparent() = webhook.traceparent;
}

absl::StatusOr<v1::ClaimResponse> ClaimNow(db::Transaction& tx,
                                           const Consumer& consumer,
                                           const Wanted& wanted) {
  v1::ClaimResponse response;
  const absl::StatusOr<endpoints::Summary> endpoint =
      FindEndpoint(tx, consumer.caller, wanted.endpoint);
  if (!endpoint.ok())
    return db::IsTransient(endpoint.status())
               ? endpoint.status()
               : Annotate("endpoint_id", endpoint.status());
  if (endpoint->held) return response;

  ASSIGN_OR_RETURN(queue::States states,
                   queue::LockStates(tx, consumer.dispatcher.defaults,
                                     {&wanted.endpoint, 1}));
  policy::EndpointState& state = states.at(wanted.endpoint);
  // Another claim may have taken the lock first, although it began later.
  if (state.policy.rate_limit == 0) state.rate_clock = policy::kNever;
  queue::Quota quota{wanted.endpoint, state.head,
                     std::min(state.Room(tx.now()), wanted.limit), kClaimBytes};
  if (quota.count == 0) return response;
  ASSIGN_OR_RETURN(quota.only_types, catalog::CustomerTypes(tx).If(
                                         endpoint->customer_types_only,
                                         consumer.caller.environment()));

  // The lease is timed from here, so the wait for the lock is no part of it.
  ASSIGN_OR_RETURN(const absl::Time starts, queue::IsolateFailed(tx, quota));
  const absl::Time ends = starts + wanted.lease_length;
  queue::Writer writer(tx, std::move(states));
  ASSIGN_OR_RETURN(
      const queue::Leases leases,
      queue::TakeLeases(tx, writer, {&quota, 1}, kClaimBytes, ends - tx.now()));
  RETURN_IF_ERROR(writer.Flush());

  for (const queue::Lease& lease : leases.taken)
    Show(lease, *response.add_deliveries());
  if (!leases.taken.empty())
    response.set_allocated_lease_ends_at(NewTimestamp(ends));
  return response;
}

absl::StatusOr<v1::ClaimResponse> ClaimOrWait(const Consumer& consumer,
                                              const Wanted& wanted) {
  Dispatcher& dispatcher = consumer.dispatcher;
  const auto arrived = std::chrono::steady_clock::now();
  const auto claim = [&] {
    return dispatcher.db.Transact(
        [&](db::Transaction& tx) { return ClaimNow(tx, consumer, wanted); });
  };
  ASSIGN_OR_RETURN(v1::ClaimResponse claimed, claim());
  if (!claimed.deliveries().empty() || wanted.wait == absl::ZeroDuration())
    return claimed;

  ASSIGN_OR_RETURN(const std::shared_ptr<loop::Wakeup> wakeup,
                   dispatcher.listeners.Add(wanted.endpoint));
  dispatcher.listeners.Look();
  for (uint64_t seen = 0; claimed.deliveries().empty() &&
                          Since(arrived) < wanted.wait &&
                          !dispatcher.stopping;) {
    // It waits a second at a time, so that a listener that has gone is noticed.
    wakeup->Wait(seen,
                 std::min(wanted.wait - Since(arrived), absl::Seconds(1)));
    if (consumer.context.IsCancelled()) break;
    if (const uint64_t mark = wakeup->Mark();
        std::exchange(seen, mark) != mark) {
      ASSIGN_OR_RETURN(claimed, claim());
    }
  }
  return claimed;
}

}  // namespace

absl::StatusOr<v1::ClaimResponse> Consumer::Claim(
    const v1::ClaimRequest& request) const {
  ASSIGN_OR_RETURN(const Wanted wanted,
                   ReadRequest(request, dispatcher.settings));
  ASSIGN_OR_RETURN(v1::ClaimResponse claimed, ClaimOrWait(*this, wanted));
  if (claimed.deliveries().empty() || !context.IsCancelled()) return claimed;

  // The listener has gone, so its leases need not wait to run out.
  v1::ReleaseRequest release;
  for (const v1::ClaimedDelivery& delivery : claimed.deliveries())
    release.add_leases(delivery.lease());
  RETURN_IF_ERROR(Release(release).status());
  return absl::CancelledError();
}

}  // namespace postern::dispatcher
