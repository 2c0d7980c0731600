#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <string>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/ids.h"
#include "libs/common/domain/policy/health.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/endpoints/search.h"
#include "libs/common/store/queue/states.h"
#include "services/admin/history/filter.h"
#include "services/admin/paging.h"
#include "services/admin/recovery/job.h"
#include "services/admin/recovery/recovery_api.h"

namespace postern::admin {
namespace {

constexpr size_t kMaxSearchBytes = 500;

// The job's next endpoints that are failing, and that the caller may change.
absl::StatusOr<std::vector<EndpointId>> NextFailing(db::Transaction& tx,
                                                    const Call& call,
                                                    const Filter& filter,
                                                    Job& job) {
  std::vector<std::string> owners;
  if (!filter.tenant.empty())
    owners.push_back(TenantKey(filter.environment, filter.tenant));
  ASSIGN_OR_RETURN(const std::vector<EndpointId> next,
                   job.NextEndpoints(tx, filter.environment, owners));
  ASSIGN_OR_RETURN(const std::vector<EndpointId> failing,
                   queue::FindFailing(tx, next));
  ASSIGN_OR_RETURN(const auto summaries, endpoints::Summarize(tx, failing));
  std::vector<EndpointId> allowed;
  for (const endpoints::Summary& endpoint : summaries) {
    if (call.May(access::Action::kChange, endpoint.resource()))
      allowed.push_back(endpoint.id);
  }
  return allowed;
}

bool Matches(const policy::Health& health, const Period& period,
             const std::string& error_contains) {
  return period.since <= health.failing_since &&
         health.failing_since < period.until &&
         absl::StrContains(absl::AsciiStrToLower(health.last_error),
                           absl::AsciiStrToLower(error_contains));
}

}  // namespace

absl::StatusOr<v1::ResetHealthResponse> ResetHealth(
    const Call& call, const v1::ResetHealthRequest& request) {
  RETURN_IF_ERROR(
      CheckText("error_contains", request.error_contains(), kMaxSearchBytes));
  const auto step = [&](db::Transaction& tx, const Filter& filter, Job& job,
                        v1::ResetHealthResponse& response) {
    ASSIGN_OR_RETURN(const std::vector<EndpointId> failing,
                     NextFailing(tx, call, filter, job));
    ASSIGN_OR_RETURN(queue::States states,
                     queue::LockStates(tx, call.defaults, failing));
    for (auto& [endpoint, state] : states) {
      if (!Matches(state.health, job.period(), request.error_contains()))
        continue;
      if (state.health.gone && !request.include_gone()) {
        response.set_skipped_gone(response.skipped_gone() + 1);
      } else {
        state.ResetHealth();
        response.set_reset(response.reset() + 1);
      }
    }
    job.Changed(response.reset());
    if (!request.dry_run()) queue::StoreStates(tx, states);
    return absl::OkStatus();
  };
  return RunStep<v1::ResetHealthResponse>(
      call, "endpoint.reset_health", access::Action::kChange, request, step);
}

}  // namespace postern::admin
