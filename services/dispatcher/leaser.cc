#include "services/dispatcher/leaser.h"

#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <spdlog/spdlog.h>

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/events/subscription.h"
#include "libs/common/domain/ids.h"
#include "libs/common/domain/kinds/kind.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/domain/policy/endpoint_state.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/audit_log/streams.h"
#include "libs/common/store/catalog/catalog.h"
#include "libs/common/store/queue/states.h"
#include "libs/common/store/queue/writer.h"
#include "postern/v1/audit.pb.h"
#include "services/dispatcher/settler.h"
#include "services/dispatcher/sharing.h"

namespace postern::dispatcher {
namespace {

using policy::EndpointState;

// A tenant that yields takes part in a lease this often.
constexpr absl::Duration kTurn = absl::Milliseconds(250);

// An endpoint that is part of a lease.
struct Recipient {
  const kinds::Kind* kind = nullptr;
  std::unique_ptr<kinds::Renderer> renderer;
  absl::Duration timeout;
  events::TypeSet only_types;
};

class StoredSources final : public kinds::Sources {
 public:
  explicit StoredSources(Dispatcher& dispatcher) : dispatcher_(dispatcher) {}

  absl::StatusOr<std::vector<v1::AuditEntry>> ReadAuditEntries(
      const audit::ChainId& chain, int64_t first, int64_t last) override {
    return dispatcher_.db.Transact([&](db::Transaction& tx) {
      return audit_log::ReadBatch(tx, dispatcher_.keyring, chain, first, last);
    });
  }

 private:
  Dispatcher& dispatcher_;
};

absl::StatusOr<Recipient> Prepare(const Dispatcher& dispatcher,
                                  const queue::Candidate& candidate,
                                  const EndpointState& state, absl::Time now) {
  const kinds::Kind& kind = kinds::Of(state.kind);
  if (kind.make_renderer == nullptr)
    return absl::FailedPreconditionError(
        fmt::format("nothing can be sent to {}", kind.noun));
  ASSIGN_OR_RETURN(const auto secrets,
                   Annotate("its secrets cannot be opened",
                            kinds::OpenSecrets(dispatcher.keyring, candidate.id,
                                               candidate.sealed_secrets)));
  // An endpoint's timeout may date from when leases were longer.
  const absl::Duration lease = dispatcher.settings.stranded_after;
  const absl::Duration timeout = state.policy.request_timeout;
  return Recipient{&kind,
                   kind.make_renderer({candidate.endpoint, secrets, now}),
                   timeout < lease ? timeout : lease * 0.9};
}

// The fault is Postern's, so no attempt is counted. The endpoint only waits,
// and says why.
void RestOnFault(EndpointState& state, const absl::Status& fault,
                 absl::Time now) {
  state.health.last_error = Message(fault);
  state.Rest(now);
  spdlog::error("{}: {}", FormatEndpointId(state.endpoint), Message(fault));
}

absl::Status Render(const queue::Lease& lease, Recipient& recipient,
                    kinds::Sources& sources,
                    internal::v1::SignedRequest& request) {
  request.mutable_lease()->set_endpoint_id(lease.key.endpoint);
  request.mutable_lease()->set_sequence(lease.key.sequence);
  request.mutable_lease()->set_token(lease.key.token);
  request.set_delivery_id(lease.webhook.id.ToString());
  request.set_timeout_ms(
      static_cast<int>(absl::ToInt64Milliseconds(recipient.timeout)));
  request.set_discard_response(!KeepsResponse(*recipient.kind, lease.redacted));
  return recipient.renderer->Render(lease.webhook, sources, request);
}

}  // namespace

struct Leaser::Batch {
  std::map<EndpointId, Recipient> recipients;
  queue::Leases leases;
  // As in queue::Picked.
  bool set_aside = false;
};

absl::Status Leaser::Take(Capacity free,
                          internal::v1::LeaseResponse& response) {
  if (found_none_) {
    ASSIGN_OR_RETURN(const bool any, queue::AnyRunnable(dispatcher_.db));
    if (!any) return absl::OkStatus();
  }
  Batch batch;
  do {
    ASSIGN_OR_RETURN(batch, dispatcher_.db.Transact([&](db::Transaction& tx) {
      return TakeIn(tx, free);
    }));
  } while (batch.leases.taken.empty() && batch.set_aside);
  found_none_ = batch.leases.taken.empty();

  // Rendering and signing wait until the locks are released.
  StoredSources sources(dispatcher_);
  for (const queue::Lease& lease : batch.leases.taken) {
    const absl::Status rendered =
        Render(lease, batch.recipients.at(lease.key.endpoint), sources,
               *response.add_requests());
    if (rendered.ok()) continue;
    response.mutable_requests()->RemoveLast();
    spdlog::error("{}: waits for its lease to run out: {}",
                  lease.webhook.id.ToString(), Message(rendered));
  }
  return absl::OkStatus();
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
  return picked;
}

absl::StatusOr<Leaser::Batch> Leaser::TakeIn(db::Transaction& tx,
                                             Capacity free) {
  Sharing sharing(dispatcher_.right_of_way);
  ASSIGN_OR_RETURN(const queue::Picked picked,
                   NextCandidates(tx, free.requests, sharing.yielding()));
  const std::vector<queue::Candidate>& candidates = picked.candidates;
  Batch batch{.set_aside = picked.set_aside};
  if (candidates.empty()) return batch;

  std::vector<EndpointId> ids;
  ids.reserve(candidates.size());
  for (const queue::Candidate& candidate : candidates)
    ids.push_back(candidate.id);
  ASSIGN_OR_RETURN(
      queue::States locked,
      queue::LockStates(tx, dispatcher_.defaults, ids, db::IfLocked::kSkip));
  queue::Writer writer(tx, std::move(locked));

  catalog::CustomerTypes customer_types(tx);
  std::vector<const EndpointState*> states;
  for (const queue::Candidate& candidate : candidates) {
    if (!writer.states().contains(candidate.id)) continue;
    EndpointState& state = writer.states().at(candidate.id);
    if (state.moved_at != candidate.moved_at) continue;
    absl::StatusOr<Recipient> recipient =
        Prepare(dispatcher_, candidate, state, tx.now());
    if (!recipient.ok()) {
      RestOnFault(state, recipient.status(), tx.now());
      continue;
    }
    ASSIGN_OR_RETURN(recipient->only_types,
                     customer_types.If(candidate.endpoint.customer_types_only(),
                                       candidate.endpoint.environment()));
    batch.recipients.emplace(candidate.id, *std::move(recipient));
    states.push_back(&state);
  }

  RETURN_IF_ERROR(sharing.Limit(tx, candidates));
  std::vector<queue::Quota> quotas =
      sharing.Divide(states, free.requests, tx.now());
  for (queue::Quota& quota : quotas) {
    quota.only_types = batch.recipients.at(quota.endpoint).only_types;
    const EndpointState& state = writer.states().at(quota.endpoint);
    if (state.health.BreakerOpen(state.policy))
      RETURN_IF_ERROR(queue::AimProbe(tx, quota));
  }
  ASSIGN_OR_RETURN(batch.leases,
                   queue::TakeLeases(tx, writer, quotas, free.bytes,
                                     dispatcher_.settings.stranded_after));
  RETURN_IF_ERROR(sharing.Charge(tx, batch.leases, writer.states()));
  RETURN_IF_ERROR(writer.Flush());
  return batch;
}

}  // namespace postern::dispatcher
