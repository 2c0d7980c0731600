#include "services/admin/operations/holds.h"

#include <absl/strings/escaping.h>
#include <spdlog/spdlog.h>

#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/holds/holds.h"
#include "services/admin/paging.h"

namespace postern::admin {
namespace {

using v1::Hold;

constexpr size_t kMaxReasonBytes = 1'000;

absl::StatusOr<std::string> HoldScopeOf(const Call& call, const auto& request) {
  ASSIGN_OR_RETURN(const std::string tenant, call.Tenant(request.tenant()));
  if (!tenant.empty()) {
    if (request.scope() != Hold::TENANT &&
        request.scope() != Hold::SCOPE_UNSPECIFIED)
      return Invalid("tenant: cannot be combined with a wider scope");
    return TenantKey(call.caller.environment(), tenant);
  }
  if (request.scope() == Hold::ENVIRONMENT) return call.caller.environment();
  if (request.scope() != Hold::INSTALLATION)
    return Invalid("scope: give a tenant, ENVIRONMENT or INSTALLATION");
  RETURN_IF_ERROR(Annotate(
      "scope", call.Check(access::Action::kChange, access::Installation())));
  return std::string(holds::kWholeInstallation);
}

std::string ScopeText(std::string_view scope) {
  if (scope == holds::kWholeInstallation) return "the installation";
  if (TenantOf(scope).empty()) return fmt::format("environment {}", scope);
  return fmt::format("tenant \"{}\" in {}", Printable(TenantOf(scope)),
                     EnvironmentOf(scope));
}

// The reason is left out, since it is the operator's own note.
Change HoldChange(std::string_view scope, std::string_view action) {
  return {action, scope == holds::kWholeInstallation
                      ? std::string(audit::kPlatformScope)
                      : audit::ScopeOf(TenantOf(scope))};
}

Hold ShowHold(const holds::Hold& stored) {
  Hold hold;
  hold.set_tenant(std::string(TenantOf(stored.scope)));
  hold.set_scope(Hold::TENANT);
  if (hold.tenant().empty())
    hold.set_scope(stored.scope == holds::kWholeInstallation
                       ? Hold::INSTALLATION
                       : Hold::ENVIRONMENT);
  hold.set_reason(stored.reason);
  hold.set_allocated_held_at(NewTimestamp(stored.held_at));
  return hold;
}

}  // namespace

absl::StatusOr<Hold> CreateHold(const Call& call,
                                const v1::CreateHoldRequest& request) {
  ASSIGN_OR_RETURN(const std::string scope, HoldScopeOf(call, request));
  RETURN_IF_ERROR(CheckText("reason", request.reason(), kMaxReasonBytes));
  holds::Created hold;
  RETURN_IF_ERROR(call.db.Transact([&](db::Transaction& tx) {
    ASSIGN_OR_RETURN(hold, holds::Create(tx, scope, request.reason()));
    if (!hold.changed) return absl::OkStatus();
    return call.Audit(tx, HoldChange(scope, "hold.create"));
  }));
  if (hold.changed)
    spdlog::info("hold: {} held {}", call.caller.id(), ScopeText(scope));
  return ShowHold(hold);
}

absl::StatusOr<v1::ReleaseHoldResponse> ReleaseHold(
    const Call& call, const v1::ReleaseHoldRequest& request) {
  ASSIGN_OR_RETURN(const std::string scope, HoldScopeOf(call, request));
  RETURN_IF_ERROR(call.db.Transact([&](db::Transaction& tx) {
    ASSIGN_OR_RETURN(const bool released, holds::Release(tx, scope));
    if (!released)
      return absl::NotFoundError(
          "scope: there is no such hold; list the holds to see which there "
          "are");
    return call.Audit(tx, HoldChange(scope, "hold.release"));
  }));
  spdlog::info("hold: {} released {}", call.caller.id(), ScopeText(scope));
  return v1::ReleaseHoldResponse();
}

absl::StatusOr<v1::ListHoldsResponse> ListHolds(
    const Call& call, const v1::ListHoldsRequest& request) {
  const std::string& environment = call.caller.environment();
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  // A token is the first scope of its page.
  std::string first;
  if (!absl::WebSafeBase64Unescape(request.page_token(), &first) ||
      (!first.empty() && EnvironmentOf(first) != environment))
    return BadPageToken();
  ASSIGN_OR_RETURN(const std::vector<holds::Hold> listed,
                   call.db.Transact([&](db::Transaction& tx) {
                     return holds::List(tx, environment, first, size + 1);
                   }));

  v1::ListHoldsResponse page;
  for (const holds::Hold& hold : listed) {
    if (page.holds_size() < size) {
      *page.add_holds() = ShowHold(hold);
    } else {
      page.set_next_page_token(absl::WebSafeBase64Escape(hold.scope));
    }
  }
  return page;
}

}  // namespace postern::admin
