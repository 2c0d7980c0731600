#include "services/dispatcher/server.h"

#include <absl/status/statusor.h>
#include <grpcpp/grpcpp.h>

#include <memory>
#include <utility>

#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/crypto/keyring.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/rpc/router.h"
#include "libs/common/platform/service/service.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/api_keys/authorizer.h"
#include "libs/common/store/master_keys/master_keys.h"
#include "libs/common/store/migrations/migrate.h"
#include "postern/internal/v1/fan_out.pb.h"
#include "services/dispatcher/consumer.h"
#include "services/dispatcher/fan_out.h"
#include "services/dispatcher/lease_api.h"

namespace postern::dispatcher {
namespace {

namespace api = internal::v1;
using Router = rpc::Router<api_keys::Authorizer>;

template <typename Request, typename Response>
void AddConsumerCall(
    Router& router, Dispatcher& dispatcher,
    absl::StatusOr<Response> (Consumer::*method)(const Request&) const) {
  router.Add<Request>(
      [&dispatcher, method](const v1::Key& caller, const Request& request,
                            const grpc::ServerContext& context) {
        absl::StatusOr<Response> response =
            (Consumer{dispatcher, caller, context}.*method)(request);
        // What one listener has done may have left work for another.
        dispatcher.listeners.Look();
        return response;
      });
}

void AddRoutes(Router& router, Dispatcher& dispatcher, LeaseApi& leases) {
  router.Add<api::FanOutRequest>(
      [&](const v1::Key& /*caller*/, const auto& request,
          const auto& /*context*/) { return FanOut(dispatcher, request); });
  router.Add<api::LeaseRequest>(
      [&](const v1::Key& /*caller*/, const auto& request, const auto& context) {
        return leases.Lease(request, context);
      });
  router.Add<api::ReportRequest>(
      [&](const v1::Key& /*caller*/, const auto& request,
          const auto& /*context*/) { return leases.Report(request); });
  AddConsumerCall(router, dispatcher, &Consumer::Claim);
  AddConsumerCall(router, dispatcher, &Consumer::Ack);
  AddConsumerCall(router, dispatcher, &Consumer::Fail);
  AddConsumerCall(router, dispatcher, &Consumer::Release);
  AddConsumerCall(router, dispatcher, &Consumer::Extend);
}

}  // namespace

absl::Status Run(const settings::Settings& settings) {
  ASSIGN_OR_RETURN(
      crypto::Keyring keyring,
      Annotate("master_key", crypto::Keyring::Parse(settings.master_key)));
  ASSIGN_OR_RETURN(policy::Policy defaults, policy::DefaultPolicy(settings));
  ASSIGN_OR_RETURN(const std::unique_ptr<db::Database> db,
                   db::Database::Open(settings));
  Dispatcher dispatcher{settings, *db, std::move(keyring), std::move(defaults)};

  api_keys::Authorizer authorizer(*db, settings);
  LeaseApi leases(dispatcher);
  Router router(authorizer);
  AddRoutes(router, dispatcher, leases);

  loop::Loop heartbeat =
      monitoring::Heartbeat(*db, settings::Role::kDispatcher);
  loop::Loop counting("traffic", {absl::Seconds(2), absl::Seconds(2)},
                      [&]() -> absl::StatusOr<loop::Progress> {
                        RETURN_IF_ERROR(dispatcher.settler.FlushTraffic());
                        return loop::Progress::kDone;
                      });
  const auto prerequisite = [&] {
    RETURN_IF_ERROR(migrations::CheckSchema(*db));
    return master_keys::AdoptKeyring(*db, dispatcher.keyring);
  };
  const auto end_waits = [&] {
    dispatcher.stopping = true;
    dispatcher.senders.Notify();
    dispatcher.listeners.WakeAll();
    dispatcher.tracer.Stop();
    leases.Drain();
  };
  const auto [reporting, transforming] = leases.loops();
  return service::Serve(
      settings, {.rpcs = router.services(),
                 .loops = {&heartbeat, &counting, &dispatcher.listeners.loop(),
                           &dispatcher.tracer.loop(), reporting, transforming},
                 .prerequisite = prerequisite,
                 .drain = end_waits});
}

}  // namespace postern::dispatcher
