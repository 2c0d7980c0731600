#include "services/relay/server.h"

#include <absl/time/time.h>
#include <spdlog/spdlog.h>

#include <memory>
#include <string>

#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/rpc/router.h"
#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/rpc/tls.h"
#include "libs/common/platform/service/service.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/migrations/migrate.h"
#include "libs/common/store/monitoring/heartbeats.h"
#include "postern/v1/relay.pb.h"
#include "services/relay/cadence.h"
#include "services/relay/event_api.h"
#include "services/relay/nonce_api.h"
#include "services/relay/relay.h"

namespace postern::relay {
namespace {

absl::Duration PeriodOf(const std::string& cadence) {
  if (const auto period = ParseCadence(cadence)) return *period;
  spdlog::warn("relay_cadence: \"{}\" is unknown, so every_minute applies",
               Printable(cadence));
  return absl::Minutes(1);
}

}  // namespace

absl::Status Run(const settings::Settings& settings) {
  ASSIGN_OR_RETURN(const std::unique_ptr<db::Database> db,
                   db::Database::Open(settings));
  Relay::Dispatcher dispatcher(rpc::Dial(settings.dispatcher_address,
                                         rpc::DispatcherClientTls(settings)));
  Relay relay(*db, settings, dispatcher);

  const absl::Duration period = PeriodOf(settings.relay_cadence);
  const bool continuous = period == absl::ZeroDuration();
  const loop::Pace pace =
      continuous ? loop::Pace{absl::Milliseconds(2), absl::Milliseconds(75)}
                 : loop::Pace{period, period};
  loop::Loop relaying("relay", pace, [&] { return relay.Step(); });
  loop::Loop measuring("backlog", {absl::Seconds(10), absl::Seconds(10)},
                       [&] { return LogBacklog(*db, settings); });
  loop::Loop heartbeat = monitoring::Heartbeat(*db, settings::Role::kRelay);

  api_keys::Authorizer authorizer(*db, settings);
  EventApi events(*db, settings, authorizer, [&] {
    if (continuous) relaying.Wake();
  });
  rpc::Router router(authorizer);
  router.Add<v1::AcceptNonceRequest>(
      [&](const v1::Key& caller, const auto& request, const auto& /*context*/) {
        return AcceptNonce(*db, caller, request, settings.database_timeout);
      });
  router.Add<v1::CheckNonceRequest>(
      [&](const v1::Key& caller, const auto& request, const auto& /*context*/) {
        return CheckNonce(*db, caller, request);
      });
  router.Add<v1::RunPassRequest>(
      [&](const v1::Key& /*caller*/, const auto& request,
          const auto& /*context*/) { return relay.RunPass(request); });

  service::Parts parts{
      .rpcs = router.services(),
      .loops = {&measuring, &heartbeat},
      .prerequisite = [&] { return migrations::CheckSchema(*db); }};
  parts.rpcs.push_back(&events);
  if (period == absl::InfiniteDuration()) {
    spdlog::warn("relay_cadence is off: events wait for `postern relay run`");
  } else {
    parts.loops.push_back(&relaying);
  }
  return service::Serve(settings, parts);
}

}  // namespace postern::relay
