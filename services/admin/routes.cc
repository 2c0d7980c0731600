#include "services/admin/routes.h"

#include <absl/status/statusor.h>
#include <grpcpp/grpcpp.h>

#include <string>

#include "libs/common/gateway/metadata.h"
#include "libs/common/store/answers/keeper.h"
#include "postern/v1/key.pb.h"
#include "services/admin/audit/chains.h"
#include "services/admin/audit/entries.h"
#include "services/admin/catalog/catalog.h"
#include "services/admin/endpoints/defaults.h"
#include "services/admin/endpoints/endpoint_api.h"
#include "services/admin/endpoints/portal.h"
#include "services/admin/endpoints/transfer.h"
#include "services/admin/history/history_api.h"
#include "services/admin/keys.h"
#include "services/admin/operations/backlog.h"
#include "services/admin/operations/dead_letters.h"
#include "services/admin/operations/holds.h"
#include "services/admin/operations/upkeep.h"
#include "services/admin/operations/usage.h"
#include "services/admin/recovery/recovery_api.h"
#include "services/admin/svix/handlers.h"
#include "services/admin/tenants.h"
#include "services/admin/tokens.h"
#include "services/admin/trials/preview.h"
#include "services/admin/trials/schemas.h"

namespace postern::admin {
namespace {

class Routes {
 public:
  template <typename Request, typename Response>
  using Handler = absl::StatusOr<Response> (*)(const Call&, const Request&);

  Routes(const Admin& admin, Router& router) : admin_(admin), router_(router) {}

  template <typename... Handlers>
  void Add(Handlers... handlers) {
    (AddOne(handlers), ...);
  }

  // This is for the calls whose tokens can name another environment's rows.
  template <typename... Handlers>
  void AddWithSealedTokens(Handlers... handlers) {
    (AddSealed(handlers), ...);
  }

 private:
  template <typename Request>
  void Serve(auto handle) {
    router_.Add<Request>(
        [&admin = admin_, handle](const v1::Key& caller, const Request& request,
                                  const grpc::ServerContext& context) {
          const std::string ip = gateway::ClientIp(context, admin.proxies);
          return answers::Keeper(admin.db, &admin.keyring)
              .Once(context.client_metadata(), caller, request,
                    [&](const answers::Ticket& ticket) {
                      return handle(Call{admin, caller, ip, ticket}, request);
                    });
        });
  }

  template <typename Request, typename Response>
  void AddOne(Handler<Request, Response> handler) {
    Serve<Request>(handler);
  }

  template <typename Request, typename Response>
  void AddSealed(Handler<Request, Response> handler) {
    Serve<Request>([handler](const Call& call, Request request) {
      const TokenSeal tokens(call.keyring, call.caller.environment());
      const absl::Status opened = tokens.Open(request);
      absl::StatusOr<Response> response =
          opened.ok() ? handler(call, request) : opened;
      if (response.ok()) tokens.Seal(*response);
      return response;
    });
  }

  const Admin& admin_;
  Router& router_;
};

}  // namespace

void AddRoutes(const Admin& admin, Router& router) {
  Routes routes(admin, router);
  routes.Add(CreateKey, ListKeys, RevokeKey, GetOwnKey, CreatePortalLink);

  routes.Add(CreateEndpoint, GetEndpoint, UpdateEndpoint, DeleteEndpoint,
             PauseEndpoint, ResumeEndpoint, DisableEndpoint,
             RotateEndpointSecret, GetEndpointHealth, ResetEndpointHealth);
  routes.AddWithSealedTokens(ListEndpoints);
  routes.Add(GetEndpointDefaults, SetEndpointDefaults, GetPortal,
             PreviewTransformation);
  routes.Add(ImportEndpoints, ExportEndpoints, GetEndpointSecret);
  routes.Add(SetTenant, GetTenant, ListTenants, DeleteTenant);
  routes.Add(SetType, DeleteType, ListTypes, ConfigureCatalog, CheckPayload);
  routes.AddWithSealedTokens(CheckEvents);

  routes.AddWithSealedTokens(GetEvent, ListEvents, ExplainEvent, GetDelivery,
                             ListDeliveries);
  routes.AddWithSealedTokens(SendTestEvent, RetryDelivery, ReplayDeliveries,
                             BackfillEndpoint, ResetHealth);
  routes.AddWithSealedTokens(CreateHold, ReleaseHold, ListHolds, DiscardUnsent,
                             PurgeTenant);

  routes.Add(ListDeadLetters, RequeueDeadLetter, GetBacklog, GetDeliveryBacklog,
             ListUsage, GetTraffic);
  routes.Add(GetStatus, Prune, ListChores, RunChore);

  routes.Add(AppendAuditEntry, AppendAuditEntries, EraseAuditSubject);
  routes.AddWithSealedTokens(ListAuditEntries);
  routes.Add(ListAuditChains, ReadAuditChain, VerifyAuditChain, CheckpointAudit,
             ArchiveAuditChain);

  routes.Add(SvixCreateApplication, SvixListApplications, SvixGetApplication,
             SvixPutApplication, SvixPatchApplication, SvixDeleteApplication,
             SvixOpenPortal, SvixLogOut);
  routes.Add(SvixCreateEndpoint, SvixListEndpoints, SvixGetEndpoint,
             SvixPutEndpoint, SvixPatchEndpoint, SvixDeleteEndpoint,
             SvixGetSecret, SvixRotateSecret, SvixGetHeaders, SvixPutHeaders,
             SvixPatchHeaders);
  routes.Add(SvixCreateEventType, SvixListEventTypes, SvixGetEventType,
             SvixPutEventType, SvixPatchEventType, SvixDeleteEventType);
  routes.Add(SvixListMessages, SvixGetMessage, SvixDeleteMessageContent,
             SvixListEndpointMessages, SvixListDestinations,
             SvixListMessageAttempts, SvixListEndpointAttempts, SvixGetAttempt,
             SvixDeleteAttemptContent, SvixGetStats, SvixResend, SvixRecover,
             SvixSendExample);
}

}  // namespace postern::admin
