#include "services/dispatcher/fan_out.h"

#include <absl/time/clock.h>
#include <absl/time/time.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "libs/common/domain/events/stored.h"
#include "libs/common/domain/events/subscription.h"
#include "libs/common/domain/ids.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/endpoints/subscriptions.h"
#include "libs/common/store/event_log/payloads.h"
#include "libs/common/store/outbox/outbox.h"
#include "libs/common/store/queue/enqueue.h"
#include "libs/common/store/usage/usage.h"
#include "services/dispatcher/handover.h"
#include "services/dispatcher/inspection.h"

namespace postern::dispatcher {
namespace {

using internal::v1::FanOutResponse;

constexpr int kMostEvents = 10'000;

// A transaction takes no further event once it has this many deliveries, so a
// tenant with a thousand endpoints holds up the others for a fraction of a
// second.
constexpr size_t kEnoughDeliveries = 5'000;

// An event with more deliveries than this is wide. Wide events get a
// transaction of their own.
constexpr size_t kWideDeliveries = 200;
// Wide events lock an endpoint for each delivery, so they cost more.
constexpr size_t kEnoughWideDeliveries = 2'000;
// A batch has many tenants in it, and all of them wait while it does.
constexpr absl::Duration kLockTimeout = absl::Milliseconds(300);

using Batch = std::vector<events::Matched>;

// What a transaction does with wide events.
enum class Wide : uint8_t { kLeave, kTakeIfAlone, kTake };

// What one transaction did.
struct FannedOut {
  int events = 0;
  // The tenants whose wide events it left.
  std::set<std::string> wide_tenants;
  Inspection inspection;
};

// Matches events until there are enough deliveries, drops the rest, and puts
// the batch in the order in which it was emitted. Unless it takes wide events,
// it drops a tenant's from its first wide one on, and returns those tenants.
std::set<std::string> Match(const events::Subscriptions& subscriptions,
                            Wide wide, Batch& batch) {
  const size_t enough =
      wide == Wide::kTake ? kEnoughWideDeliveries : kEnoughDeliveries;
  std::set<std::string> wide_tenants;
  Batch taken;
  size_t deliveries = 0;
  for (events::Matched& event : batch) {
    if (deliveries >= enough) break;
    if (wide_tenants.contains(event.tenant_key)) continue;
    auto matches = subscriptions.Match(event);
    if (wide != Wide::kTake && matches.size() > kWideDeliveries) {
      wide_tenants.insert(event.tenant_key);
      continue;
    }
    deliveries += matches.size();
    taken.emplace_back(std::move(event)).matches = std::move(matches);
  }
  if (taken.empty() && wide == Wide::kTakeIfAlone)
    return Match(subscriptions, Wide::kTake, batch);
  batch = std::move(taken);
  std::ranges::sort(batch, {}, &events::Matched::position);
  return wide_tenants;
}

// The steps come in the order of their locks, which docs/architecture.md lists.
absl::StatusOr<FannedOut> FanOutTogether(db::Transaction& tx,
                                         Dispatcher& dispatcher, int64_t token,
                                         std::span<const EventId> ids,
                                         Wide wide, Handover& handover) {
  ASSIGN_OR_RETURN(Batch batch, outbox::ReadClaim(tx, token, ids));
  if (batch.empty()) return FannedOut();

  std::map<std::string, int> counts;
  for (const events::Matched& event : batch) ++counts[event.tenant_key];
  std::set<std::string_view> tenant_keys;
  for (const auto& [tenant, count] : counts) {
    tenant_keys.insert(tenant);
    dispatcher.right_of_way.OnClaimed(tenant, count, absl::Now());
  }
  ASSIGN_OR_RETURN(const events::Subscriptions subscriptions,
                   endpoints::LoadSubscriptions(tx, std::move(tenant_keys)));
  std::set<std::string> wide_tenants = Match(subscriptions, wide, batch);
  ASSIGN_OR_RETURN(
      Inspection inspection,
      Inspection::Of(tx, dispatcher.sandboxes, wide == Wide::kLeave, batch));
  // A slow check holds up the others as a wide event does.
  wide_tenants.merge(inspection.slow_tenants);
  if (batch.empty()) return FannedOut{0, std::move(wide_tenants)};
  RETURN_IF_ERROR(event_log::ApplyFilters(tx, batch));

  const auto check_claim = outbox::Retire(tx, token, batch);
  // Events that another relay has meanwhile fanned out cannot be dead letters.
  if (!inspection.refusals.empty()) RETURN_IF_ERROR(check_claim());
  RETURN_IF_ERROR(inspection.Refuse(tx, batch));
  usage::CountRelayed(tx, batch);
  queue::Enqueuer enqueuer(tx, dispatcher.defaults, batch);
  if (enqueuer.small()) handover.AwaitSender();
  RETURN_IF_ERROR(enqueuer.AskToLock());
  handover.Expect(tx, enqueuer.endpoints());
  RETURN_IF_ERROR(check_claim());
  ASSIGN_OR_RETURN(queue::Writer writer, enqueuer.Finish());
  RETURN_IF_ERROR(handover.Flush(tx, writer));

  RETURN_IF_ERROR(event_log::RecordFindings(tx, inspection.findings));
  std::vector<EventId> unwanted;
  for (const events::Matched& event : batch) {
    if (event.redacted && event.matches.empty()) unwanted.push_back(event.id);
  }
  RETURN_IF_ERROR(event_log::BlankFinished(tx, unwanted));
  return FannedOut{static_cast<int>(batch.size()), std::move(wide_tenants),
                   std::move(inspection)};
}

absl::StatusOr<FannedOut> FanOutAndLease(Dispatcher& dispatcher, int64_t token,
                                         std::span<const EventId> ids,
                                         Wide wide) {
  // If the database refuses a lease, that is not the events' fault.
  for (bool may_lease = true;; may_lease = false) {
    Handover handover(dispatcher.senders, may_lease);
    absl::StatusOr<FannedOut> relayed = dispatcher.db.Transact(
        [&](db::Transaction& tx) {
          return FanOutTogether(tx, dispatcher, token, ids, wide, handover);
        },
        {.lock_timeout = kLockTimeout});
    if (relayed.ok()) handover.OnCommitted();
    if (relayed.ok() || db::IsTransient(relayed.status()) || !handover.tried())
      return relayed;
  }
}

// If the database refuses the events together, halving finds those at fault and
// lets the others through.
absl::Status FanOutOrHalve(Dispatcher& dispatcher, int64_t token,
                           std::span<const EventId> ids, Wide wide,
                           FanOutResponse& response) {
  const absl::StatusOr<FannedOut> relayed =
      FanOutAndLease(dispatcher, token, ids, wide);
  if (db::IsTransient(relayed.status())) return relayed.status();
  if (relayed.ok()) {
    response.set_relayed(response.relayed() + relayed->events);
    response.set_refused(response.refused() +
                         static_cast<int>(relayed->inspection.refusals.size()));
    relayed->inspection.Count();
    if (wide == Wide::kLeave) {
      response.mutable_wide_tenants()->Add(relayed->wide_tenants.begin(),
                                           relayed->wide_tenants.end());
    } else if (!relayed->wide_tenants.empty()) {
      return FanOutOrHalve(dispatcher, token, ids, Wide::kTake, response);
    }
  } else if (ids.size() == 1) {
    internal::v1::FanOutFailure& failure = *response.add_failures();
    failure.set_event_id(std::string(ids.front().view()));
    failure.set_error(std::string(Message(relayed.status())));
  } else if (!ids.empty()) {
    RETURN_IF_ERROR(FanOutOrHalve(dispatcher, token, ids.first(ids.size() / 2),
                                  wide, response));
    return FanOutOrHalve(dispatcher, token, ids.subspan(ids.size() / 2), wide,
                         response);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<FanOutResponse> FanOut(
    Dispatcher& dispatcher, const internal::v1::FanOutRequest& request) {
  if (request.event_ids_size() > kMostEvents)
    return Invalid("event_ids: has more than {}", kMostEvents);
  std::vector<EventId> ids;
  for (const std::string& id : request.event_ids()) {
    ASSIGN_OR_RETURN(ids.emplace_back(),
                     Annotate("event_ids", EventId::FromBytes(id)));
  }
  FanOutResponse response;
  RETURN_IF_ERROR(FanOutOrHalve(
      dispatcher, request.claim_token(), ids,
      request.leave_wide() ? Wide::kLeave : Wide::kTakeIfAlone, response));
  for (const std::string& tenant :
       dispatcher.right_of_way.Yielding(absl::Now()))
    response.add_yielding_tenants(tenant);
  dispatcher.listeners.Look();
  return response;
}

}  // namespace postern::dispatcher
