#include "services/admin/operations/backlog.h"

#include <string>

#include "libs/common/domain/ids.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/holds/holds.h"
#include "libs/common/store/outbox/outbox.h"
#include "libs/common/store/queue/measure.h"

namespace postern::admin {
namespace {

absl::StatusOr<std::string> BacklogScopeOf(const Call& call,
                                           const auto& request) {
  ASSIGN_OR_RETURN(const std::string tenant, call.Tenant(request.tenant()));
  if (request.all_environments()) {
    if (tenant.empty()) return std::string(holds::kWholeInstallation);
    return Invalid("all_environments: cannot be combined with a tenant");
  }
  return tenant.empty() ? call.caller.environment()
                        : TenantKey(call.caller.environment(), tenant);
}

}  // namespace

absl::StatusOr<v1::Backlog> GetBacklog(const Call& call,
                                       const v1::GetBacklogRequest& request) {
  ASSIGN_OR_RETURN(const std::string scope, BacklogScopeOf(call, request));
  return call.db.Transact([&](db::Transaction& tx) {
    return outbox::Measure(tx, scope, call.settings.reclaim_after);
  });
}

absl::StatusOr<v1::DeliveryBacklog> GetDeliveryBacklog(
    const Call& call, const v1::GetDeliveryBacklogRequest& request) {
  ASSIGN_OR_RETURN(const std::string scope, BacklogScopeOf(call, request));
  if (request.endpoint_id().empty())
    return call.db.Transact(
        [&](db::Transaction& tx) { return queue::Measure(tx, scope); });
  if (request.all_environments())
    return Invalid("all_environments: cannot be combined with an endpoint");
  ASSIGN_OR_RETURN(
      const EndpointId endpoint,
      Annotate("endpoint_id", ParseEndpointId(request.endpoint_id())));
  return call.db.Transact([&](db::Transaction& tx) {
    return queue::MeasureEndpoint(tx, scope, endpoint);
  });
}

}  // namespace postern::admin
