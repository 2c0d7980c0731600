#include <spdlog/spdlog.h>

#include <optional>
#include <string>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/answers/keeper.h"
#include "libs/common/store/api_keys/api_keys.h"
#include "libs/common/store/deliveries/deliveries.h"
#include "libs/common/store/deliveries/search.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "libs/common/store/event_log/removal.h"
#include "libs/common/store/event_log/search.h"
#include "libs/common/store/holds/holds.h"
#include "libs/common/store/outbox/outbox.h"
#include "libs/common/store/position.h"
#include "libs/common/store/queue/writer.h"
#include "libs/common/store/tenants/tenants.h"
#include "services/admin/history/filter.h"
#include "services/admin/history/scan.h"
#include "services/admin/recovery/job.h"
#include "services/admin/recovery/locks.h"
#include "services/admin/recovery/recovery_api.h"

namespace postern::admin {
namespace {

// One step of a purge. It does the first kind of work of which any is left, so
// it needs no record of its progress.
class Purge {
 public:
  Purge(db::Transaction& tx, const Call& call, const Filter& filter,
        v1::PurgeTenantResponse& response)
      : tx_(tx),
        call_(call),
        filter_(filter),
        tenant_key_(TenantKey(filter.environment, filter.tenant)),
        response_(response) {}

  // This and each kind of work return whether they found anything to do.
  absl::StatusOr<bool> Step(Job& job) {
    // The Svix API adds endpoints and portal links under this lock, so none can
    // outlive the registration.
    RETURN_IF_ERROR(tenants::Keep(tx_, tenant_key_).status());
    for (const auto work : {&Purge::RevokeKeys, &Purge::BlankEndpoints,
                            &Purge::EraseEvents, &Purge::EraseLeftovers}) {
      ASSIGN_OR_RETURN(const bool found, (this->*work)());
      if (!found) continue;
      job.Changed(1);
      return true;
    }
    // Each step can leave an answer of its own, so some may always be found.
    ASSIGN_OR_RETURN(const int forgotten,
                     answers::Purge(tx_, tenant_key_, kStepRows));
    if (forgotten == kStepRows) return true;
    ASSIGN_OR_RETURN(const bool released, holds::Release(tx_, tenant_key_));
    ASSIGN_OR_RETURN(const bool registered, tenants::Delete(tx_, tenant_key_));
    if (released || registered) job.Changed(1);
    return false;
  }

 private:
  absl::StatusOr<bool> RevokeKeys() {
    ASSIGN_OR_RETURN(
        const int revoked,
        api_keys::RevokeTenant(tx_, filter_.environment, filter_.tenant));
    response_.set_keys(revoked);
    return revoked > 0;
  }

  absl::StatusOr<bool> BlankEndpoints() {
    ASSIGN_OR_RETURN(
        const int purged,
        endpoints::Purge(tx_, call_.defaults, tenant_key_, kStepRows));
    response_.set_endpoints(purged);
    return purged > 0;
  }

  // Their deliveries to all_tenants endpoints go too. An event with more
  // deliveries than one step takes is still there for the next.
  absl::StatusOr<bool> EraseEvents() {
    ASSIGN_OR_RETURN(
        const std::vector<Position> positions,
        WalkEvents(tx_, filter_, Order::kNewestFirst, std::nullopt, kStepRows));
    if (positions.empty()) return false;
    ASSIGN_OR_RETURN(const auto events, event_log::Read(tx_, positions));
    RETURN_IF_ERROR(
        outbox::Withdraw(tx_, filter_.environment, events).status());
    ASSIGN_OR_RETURN(const auto theirs,
                     deliveries::FindOfEvents(tx_, positions, kStepRows));
    RETURN_IF_ERROR(EraseDeliveries(theirs));
    ASSIGN_OR_RETURN(const int erased,
                     event_log::Erase(tx_, filter_.environment, positions));
    response_.set_events(erased);
    return true;
  }

  // These are the deliveries that have outlived their events.
  absl::StatusOr<bool> EraseLeftovers() {
    ASSIGN_OR_RETURN(const auto found,
                     deliveries::FindOfTenant(tx_, tenant_key_, kStepRows));
    RETURN_IF_ERROR(EraseDeliveries(found));
    return !found.empty();
  }

  // One that is in flight goes too, and its report then finds nothing.
  absl::Status EraseDeliveries(const std::vector<Position>& positions) {
    ASSIGN_OR_RETURN(queue::Writer writer,
                     LockDeliveries(tx_, call_, positions));
    ASSIGN_OR_RETURN(const auto locked, deliveries::Read(tx_, positions));
    RETURN_IF_ERROR(DiscardDeliveries(writer, locked));
    ASSIGN_OR_RETURN(const int erased, deliveries::Erase(tx_, positions));
    response_.set_deliveries(erased);
    return absl::OkStatus();
  }

  db::Transaction& tx_;
  const Call& call_;
  const Filter& filter_;
  const std::string tenant_key_;
  v1::PurgeTenantResponse& response_;
};

}  // namespace

absl::StatusOr<v1::PurgeTenantResponse> PurgeTenant(
    const Call& call, const v1::PurgeTenantRequest& request) {
  if (request.tenant().empty()) return Invalid("tenant: is required");
  if (request.confirm() != request.tenant())
    return absl::FailedPreconditionError(
        "confirm: must repeat the tenant, since a purge cannot be undone");
  const auto step = [&](db::Transaction& tx, const Filter& filter, Job& job,
                        v1::PurgeTenantResponse& response) {
    ASSIGN_OR_RETURN(const bool more,
                     Purge(tx, call, filter, response).Step(job));
    if (!more) job.End();
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(auto done, RunStep<v1::PurgeTenantResponse>(
                                  call, "tenant.purge", access::Action::kRead,
                                  request, step));
  spdlog::info(
      "purge: {} took {} keys, {} endpoints, {} events and {} deliveries from "
      "tenant \"{}\" in {}{}",
      call.caller.id(), done.keys(), done.endpoints(), done.events(),
      done.deliveries(), Printable(request.tenant()), call.caller.environment(),
      done.resume_token().empty() ? "; done" : "");
  return done;
}

}  // namespace postern::admin
