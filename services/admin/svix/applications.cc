#include <array>
#include <string>

#include "libs/common/domain/svix/convert.h"
#include "libs/common/domain/tenants/registration.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/tenants/tenants.h"
#include "services/admin/keys.h"
#include "services/admin/masks.h"
#include "services/admin/recovery/recovery_api.h"
#include "services/admin/svix/changes.h"
#include "services/admin/svix/handlers.h"
#include "services/admin/svix/lookup.h"
#include "services/admin/svix/pager.h"
#include "services/admin/tenants.h"

namespace postern::admin {
namespace {

using svix::Application;

constexpr absl::Duration kShortestPortalLife = absl::Hours(1);
constexpr absl::Duration kLongestPortalLife = absl::Hours(7 * 24);

constexpr auto kApplicationFields =
    std::to_array<Counterpart>({{"name", "name"},
                                {"uid", "uid"},
                                {"metadata", "metadata"},
                                {"throttle_rate", "rate_limit"},
                                {"rate_limit", "rate_limit"}});

absl::Status SetFields(const Application& body,
                       const google::protobuf::FieldMask& mask,
                       v1::Tenant& tenant) {
  if (mask.paths().empty()) return absl::OkStatus();
  if (body.name().empty() && std::ranges::count(mask.paths(), "name") > 0)
    return Invalid("name: is required");
  ASSIGN_OR_RETURN(const v1::Tenant given, svix::ToTenant(body));
  return ApplyMask(given, mask, "name,uid,metadata,rate_limit", tenant);
}

Application Shown(const v1::Tenant& tenant, int http_status) {
  Application shown = svix::ToApplication(tenant);
  shown.set_http_status(http_status);
  return shown;
}

// Makes an application, or returns the one that has its uid if it may.
absl::StatusOr<Application> MakeApplication(db::Transaction& tx,
                                            const Call& call,
                                            const Application& body,
                                            bool get_if_exists) {
  v1::Tenant wanted;
  RETURN_IF_ERROR(SetFields(body, MaskFor(body, kApplicationFields), wanted));
  if (body.uid().starts_with(tenants::kApplicationPrefix))
    return Invalid("uid: must not begin {}", tenants::kApplicationPrefix);
  if (get_if_exists && !body.uid().empty()) {
    const absl::StatusOr<v1::Tenant> found =
        FindApplication(tx, call, body.uid());
    if (found.ok()) return Shown(*found, 200);
    if (!absl::IsNotFound(found.status())) return found.status();
  }

  int http_status = 201;
  const auto edit = [&](v1::Tenant& tenant, bool fresh) {
    if (fresh) {
      tenant.MergeFrom(wanted);
      return absl::OkStatus();
    }
    // Another call may have made it just now.
    http_status = 200;
    if (tenant.uid() != body.uid())
      return absl::AlreadyExistsError("uid: is the tenant of " +
                                      tenant.application_id());
    return get_if_exists
               ? absl::OkStatus()
               : absl::AlreadyExistsError("uid: an application has it already");
  };
  ASSIGN_OR_RETURN(
      const v1::Tenant tenant,
      EditTenant(
          tx, call,
          body.uid().empty() ? tenants::NewApplicationId(tx.now()) : body.uid(),
          edit));
  return Shown(tenant, http_status);
}

absl::StatusOr<Application> ChangeApplication(db::Transaction& tx,
                                              const Call& call,
                                              const auto& request) {
  ASSIGN_OR_RETURN(const v1::Tenant found,
                   FindApplication(tx, call, request.app_id()));
  const auto edit = [&](v1::Tenant& tenant, bool fresh) {
    if (fresh)
      return absl::AbortedError(
          "the application was deleted just now; try again");
    return SetFields(request.body(), MaskFor(request, kApplicationFields),
                     tenant);
  };
  ASSIGN_OR_RETURN(const v1::Tenant tenant,
                   EditTenant(tx, call, found.id(), edit));
  return svix::ToApplication(tenant);
}

absl::StatusOr<Application> FindOrMake(db::Transaction& tx, const Call& call,
                                       const svix::OpenPortalRequest& request) {
  const absl::StatusOr<v1::Tenant> found =
      FindApplication(tx, call, request.app_id());
  if (found.ok()) return svix::ToApplication(*found);
  if (!absl::IsNotFound(found.status()) || !request.body().has_application())
    return found.status();
  if (request.body().application().uid() != request.app_id())
    return Invalid("application.uid: must be the one in the path");
  return MakeApplication(tx, call, request.body().application(),
                         /*get_if_exists=*/true);
}

}  // namespace

absl::StatusOr<Application> SvixCreateApplication(
    const Call& call, const svix::CreateApplicationRequest& request) {
  return call.db.Transact([&](db::Transaction& tx) {
    return MakeApplication(tx, call, request.body(), request.get_if_exists());
  });
}

absl::StatusOr<svix::ApplicationPage> SvixListApplications(
    const Call& call, const svix::ListApplicationsRequest& request) {
  const std::string& environment = call.caller.environment();
  RETURN_IF_ERROR(
      call.Check(access::Action::kRead, access::Environment{environment}));
  ASSIGN_OR_RETURN(auto pager, Pager<svix::ApplicationPage>::For(
                                   request, Order::kOldestFirst));
  if (!pager.after().empty() &&
      !pager.after().starts_with(tenants::kApplicationPrefix))
    return BadIterator();
  return pager.Fill([&](int limit) -> absl::StatusOr<bool> {
    ASSIGN_OR_RETURN(const std::vector<v1::Tenant> listed,
                     call.db.Transact([&](db::Transaction& tx) {
                       return tenants::ListByApplication(tx, environment,
                                                         pager.order(),
                                                         pager.after(), limit);
                     }));
    for (const v1::Tenant& tenant : listed)
      RETURN_IF_ERROR(pager.Offer(tenant.application_id(),
                                  [&] { return svix::ToApplication(tenant); }));
    return std::ssize(listed) == limit;
  });
}

absl::StatusOr<Application> SvixGetApplication(
    const Call& call, const svix::GetApplicationRequest& request) {
  ASSIGN_OR_RETURN(const v1::Tenant tenant,
                   call.db.Transact([&](db::Transaction& tx) {
                     return FindApplication(tx, call, request.app_id());
                   }));
  return svix::ToApplication(tenant);
}

absl::StatusOr<Application> SvixPutApplication(
    const Call& call, const svix::PutApplicationRequest& request) {
  return call.db.Transact([&](db::Transaction& tx) {
    absl::StatusOr<Application> changed = ChangeApplication(tx, call, request);
    if (!absl::IsNotFound(changed.status())) return changed;
    return MakeApplication(tx, call, request.body(), /*get_if_exists=*/false);
  });
}

absl::StatusOr<Application> SvixPatchApplication(
    const Call& call, const svix::PatchApplicationRequest& request) {
  return call.db.Transact([&](db::Transaction& tx) {
    return ChangeApplication(tx, call, request);
  });
}

// Anything less than a purge would leave one customer's messages to the next
// who gets that uid.
absl::StatusOr<svix::Nothing> SvixDeleteApplication(
    const Call& call, const svix::DeleteApplicationRequest& request) {
  ASSIGN_OR_RETURN(const v1::Tenant tenant,
                   call.db.Transact([&](db::Transaction& tx) {
                     return FindApplication(tx, call, request.app_id());
                   }));
  v1::PurgeTenantRequest purge;
  purge.set_tenant(tenant.id());
  purge.set_confirm(tenant.id());
  RETURN_IF_ERROR(RunAllSteps(call, PurgeTenant, purge));
  return svix::Nothing();
}

absl::StatusOr<svix::Portal> SvixOpenPortal(
    const Call& call, const svix::OpenPortalRequest& request) {
  const svix::PortalOptions& options = request.body();
  const absl::Duration life = options.has_expiry()
                                  ? absl::Seconds(options.expiry())
                                  : kLongestPortalLife;
  if (life < kShortestPortalLife || life > kLongestPortalLife)
    return Invalid("expiry: must be from 1 hour to 7 days, in seconds");
  return call.db.Transact(
      [&](db::Transaction& tx) -> absl::StatusOr<svix::Portal> {
        ASSIGN_OR_RETURN(const Application application,
                         FindOrMake(tx, call, request));
        const std::string& tenant = application.tenant();
        RETURN_IF_ERROR(KeepApplication(tx, call, tenant));
        ASSIGN_OR_RETURN(
            const v1::PortalLink link,
            IssuePortalLink(tx, call, tenant, life, options.read_only()));
        svix::Portal portal;
        portal.set_url(link.url());
        portal.set_token(link.token());
        portal.set_tenant(tenant);
        return portal;
      });
}

absl::StatusOr<svix::Nothing> SvixLogOut(
    const Call& call, const svix::LogOutRequest& /*request*/) {
  if (!access::IsCustomer(call.caller))
    return absl::PermissionDeniedError("only a portal's token can log out");
  v1::RevokeKeyRequest revoke;
  revoke.set_id(call.caller.id());
  RETURN_IF_ERROR(RevokeKey(call, revoke).status());
  return svix::Nothing();
}

}  // namespace postern::admin
