#include "services/admin/server.h"

#include <spdlog/spdlog.h>

#include <memory>

#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/guard/guard.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/gateway/gateway.h"
#include "libs/common/platform/crypto/keyring.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/service/service.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/api_keys/authorizer.h"
#include "libs/common/store/master_keys/master_keys.h"
#include "libs/common/store/migrations/migrate.h"
#include "libs/common/store/monitoring/heartbeats.h"
#include "libs/common/store/queue/writer.h"
#include "libs/common/store/retention/pruning.h"
#include "services/admin/audit/chainer.h"
#include "services/admin/call.h"
#include "services/admin/endpoints/portal.h"
#include "services/admin/pages.h"
#include "services/admin/routes.h"

namespace postern::admin {

absl::Status Run(const settings::Settings& settings) {
  ASSIGN_OR_RETURN(
      const crypto::Keyring keyring,
      Annotate("master_key", crypto::Keyring::Parse(settings.master_key)));
  ASSIGN_OR_RETURN(const policy::Policy defaults,
                   policy::DefaultPolicy(settings));
  ASSIGN_OR_RETURN(const guard::AddressGuard guard,
                   guard::AddressGuard::Create(settings));
  ASSIGN_OR_RETURN(const guard::TrustedProxies proxies,
                   guard::TrustedProxies::Parse(settings.trusted_proxies));
  ASSIGN_OR_RETURN(const std::unique_ptr<db::Database> db,
                   db::Database::Open(settings));
  ASSIGN_OR_RETURN(const audit::Keys audit_keys,
                   audit::Keys::Parse(settings.audit_signing_key,
                                      settings.audit_public_keys));
  ASSIGN_OR_RETURN(const v1::Portal portal, DescribePortal(settings));
  sandbox::Pool sandboxes;
  retention::LogSkippedTables(settings);
  queue::StartCounters();

  api_keys::Authorizer authorizer(*db, settings);
  ASSIGN_OR_RETURN(
      const std::unique_ptr<gateway::Gateway> http,
      Annotate("http_listen", gateway::Gateway::Start(
                                  settings, authorizer,
                                  {settings::Role::kAdmin, settings.http_listen,
                                   LoadPages(settings, portal.logo_url())})));
  spdlog::info("console on {}", http->origin());

  const Admin admin{
      settings,
      *db,
      keyring,
      audit_keys,
      guard,
      proxies,
      defaults,
      settings.console_url.empty() ? http->origin() : settings.console_url,
      portal,
      sandboxes};
  Router router(authorizer);
  AddRoutes(admin, router);

  loop::Loop heartbeat = monitoring::Heartbeat(*db, settings::Role::kAdmin);
  Chainer chainer(*db, keyring);
  loop::Loop chaining("audit_outbox", Chainer::kPace,
                      [&] { return chainer.Run(); });
  const auto prerequisite = [&] {
    RETURN_IF_ERROR(migrations::CheckSchema(*db));
    return master_keys::AdoptKeyring(*db, keyring);
  };
  return service::Serve(
      settings, {.rpcs = router.services(),
                 .loops = {&heartbeat, &chaining},
                 .prerequisite = prerequisite,
                 .listening = [&](grpc::Server& server) { http->Open(server); },
                 .drain = [&] { http->Drain(); }});
}

}  // namespace postern::admin
