#include "services/dispatcher/leaser.h"

#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/domain/policy/endpoint_state.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/catalog/catalog.h"
#include "libs/common/store/queue/states.h"
#include "libs/common/store/queue/writer.h"

namespace postern::dispatcher {
namespace {

using policy::EndpointState;

// A tenant that yields takes part in a lease this often.
constexpr absl::Duration kTurn = absl::Milliseconds(250);

// The fault is Postern's, so no attempt is counted. The endpoint only waits,
// and says why.
void RestOnFault(EndpointState& state, const absl::Status& fault,
                 absl::Time now) {
  state.health.last_error = Message(fault);
  state.Rest(now);
  spdlog::error("{}: {}", FormatEndpointId(state.endpoint), Message(fault));
}

}  // namespace

absl::Status Leaser::Take(Shipment& shipment) {
  if (shipment.full()) return absl::OkStatus();
  Batch batch;
  do {
    ASSIGN_OR_RETURN(batch, dispatcher_.db.Transact([&](db::Transaction& tx) {
      return TakeIn(tx, shipment);
    }));
  } while (batch.leases.taken.empty() && batch.set_aside);
  Ship(batch, shipment);
  return absl::OkStatus();
}

absl::StatusOr<Leaser::Batch> Leaser::TakeHanded(
    db::Transaction& tx, queue::Writer& writer,
    std::vector<queue::Candidate> candidates, Shipment& shipment) {
  Sharing sharing(dispatcher_.right_of_way);
  // A tenant that yields must wait for its turn.
  std::erase_if(candidates, [&](const queue::Candidate& candidate) {
    return sharing.yielding().contains(candidate.tenant_key);
  });
  if (candidates.empty() || shipment.full()) return Batch();
  return LeaseFrom(tx, writer, candidates, sharing, shipment);
}

void Leaser::Ship(const Batch& batch, Shipment& shipment) {
  std::vector<const queue::Lease*> to_transform;
  for (const queue::Lease& lease : batch.leases.taken) {
    Recipient& recipient = *batch.recipients.at(lease.key.endpoint);
    if (Transformer::Handles(recipient, lease)) {
      to_transform.push_back(&lease);
    } else {
      shipment.Add(recipient, lease);
    }
  }
  // From here on, another thread may use their renderers.
  for (const queue::Lease* lease : to_transform) {
    transformer_.Add(batch.recipients.at(lease->key.endpoint), *lease,
                     batch.leases.storage);
  }
}

absl::StatusOr<queue::Picked> Leaser::NextCandidates(db::Transaction& tx,
                                                     int requests,
                                                     policy::Tenants skipped) {
  std::unique_lock lock(mutex_);
  const std::string after = last_tenant_;
  if (const absl::Time now = absl::Now(); now >= last_turn_ + kTurn) {
    last_turn_ = now;
    skipped.clear();
  }
  lock.unlock();
  ASSIGN_OR_RETURN(queue::Picked picked,
                   queue::PickCandidates(tx, after, requests, skipped));
  if (picked.candidates.empty() && !picked.set_aside && !after.empty()) {
    ASSIGN_OR_RETURN(picked, queue::PickCandidates(tx, "", requests, skipped));
  }
  lock.lock();
  last_tenant_ = picked.last_tenant;
  left_work_ =
      !picked.candidates.empty() && !(after.empty() && last_tenant_.empty());
  return picked;
}

// Makes recipients of the candidates that this sender can serve now, and
// returns their states in the order given.
absl::StatusOr<std::vector<const EndpointState*>> Leaser::Admit(
    db::Transaction& tx, std::vector<queue::Candidate>& candidates,
    queue::States& states, Shipment& shipment, Batch& batch) {
  catalog::CustomerTypes customer_types(tx);
  // A shipment has room for only so many connections, so no candidate may
  // always come last.
  const size_t first = RandomId() % candidates.size();
  for (size_t i = 0; i < candidates.size(); ++i) {
    queue::Candidate& candidate = candidates[(first + i) % candidates.size()];
    const auto state = states.find(candidate.id);
    if (state == states.end() || state->second.moved_at != candidate.moved_at)
      continue;
    const bool transforms = !candidate.endpoint.transformation().empty();
    if (transforms && transformer_.Room(candidate.tenant_key) == 0) continue;
    auto made = Recipient::Of(dispatcher_, candidate, state->second, tx.now());
    if (!made.ok()) RestOnFault(state->second, made.status(), tx.now());
    if (!made.ok() || !shipment.Admit(**made)) continue;
    Recipient& recipient = *(batch.recipients[candidate.id] = *std::move(made));
    ASSIGN_OR_RETURN(recipient.only_types,
                     customer_types.If(recipient.endpoint.customer_types_only(),
                                       recipient.endpoint.environment()));
  }
  std::vector<const EndpointState*> admitted;
  for (const queue::Candidate& candidate : candidates) {
    if (batch.recipients.contains(candidate.id))
      admitted.push_back(&states.at(candidate.id));
  }
  return admitted;
}

absl::StatusOr<Leaser::Batch> Leaser::TakeIn(db::Transaction& tx,
                                             Shipment& shipment) {
  Sharing sharing(dispatcher_.right_of_way);
  ASSIGN_OR_RETURN(
      queue::Picked picked,
      NextCandidates(tx, shipment.free().requests, sharing.yielding()));
  std::vector<queue::Candidate>& candidates = picked.candidates;
  if (candidates.empty()) return Batch{.set_aside = picked.set_aside};

  std::vector<EndpointId> ids;
  ids.reserve(candidates.size());
  for (const queue::Candidate& candidate : candidates)
    ids.push_back(candidate.id);
  ASSIGN_OR_RETURN(
      queue::States locked,
      queue::LockStates(tx, dispatcher_.defaults, ids, db::IfLocked::kSkip));
  queue::Writer writer(tx, std::move(locked));
  ASSIGN_OR_RETURN(Batch batch,
                   LeaseFrom(tx, writer, candidates, sharing, shipment));
  batch.set_aside = picked.set_aside;
  RETURN_IF_ERROR(writer.Flush());
  return batch;
}

// `writer` has the states of those candidates that could be locked.
absl::StatusOr<Leaser::Batch> Leaser::LeaseFrom(
    db::Transaction& tx, queue::Writer& writer,
    std::vector<queue::Candidate>& candidates, Sharing& sharing,
    Shipment& shipment) {
  const Capacity free = shipment.free();
  Batch batch;
  ASSIGN_OR_RETURN(const std::vector<const EndpointState*> states,
                   Admit(tx, candidates, writer.states(), shipment, batch));

  RETURN_IF_ERROR(sharing.Limit(tx, candidates));
  std::vector<queue::Quota> quotas =
      sharing.Divide(states, free.requests, tx.now());
  for (queue::Quota& quota : quotas) {
    const Recipient& recipient = *batch.recipients.at(quota.endpoint);
    quota.only_types = recipient.only_types;
    if (!recipient.endpoint.transformation().empty())
      quota.count =
          std::min(quota.count, transformer_.Room(recipient.tenant_key));
    const EndpointState& state = writer.states().at(quota.endpoint);
    if (state.health.BreakerOpen(state.policy))
      RETURN_IF_ERROR(queue::AimProbe(tx, quota));
  }
  ASSIGN_OR_RETURN(batch.leases,
                   queue::TakeLeases(tx, writer, quotas, free.bytes,
                                     dispatcher_.settings.stranded_after));
  RETURN_IF_ERROR(sharing.Charge(tx, batch.leases, writer.states()));
  return batch;
}

}  // namespace postern::dispatcher
