#include "services/relay/server.h"

#include <absl/time/time.h>
#include <spdlog/spdlog.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "libs/common/gateway/gateway.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/rpc/router.h"
#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/rpc/tls.h"
#include "libs/common/platform/service/service.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/answers/keeper.h"
#include "libs/common/store/migrations/migrate.h"
#include "libs/common/store/monitoring/heartbeats.h"
#include "postern/v1/relay.pb.h"
#include "services/relay/cadence.h"
#include "services/relay/drains.h"
#include "services/relay/event_api.h"
#include "services/relay/message_api.h"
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
      continuous ? loop::Pace{CycleAfter(0), absl::Milliseconds(75)}
                 : loop::Pace{period, period};
  // Each of these two loops wakes the other.
  std::optional<loop::Loop> relaying_wide;
  loop::Loop relaying("relay", pace, [&] {
    absl::StatusOr<loop::Progress> progress =
        relay.Step(continuous ? Relay::Wide::kSetAside : Relay::Wide::kInTurn);
    if (relay.HasWide()) relaying_wide->Wake();
    // The next step waits for its own time.
    if (continuous && progress.ok() && *progress == loop::Progress::kDone)
      progress = loop::Progress::kMore;
    return progress;
  });
  relaying_wide.emplace(
      "relay wide", loop::Pace{absl::Seconds(10), absl::Seconds(10)}, [&] {
        absl::StatusOr<loop::Progress> progress = relay.StepWide();
        if (!progress.ok() || *progress != loop::Progress::kIdle)
          relaying.Wake();
        return progress;
      });
  loop::Loop raising("low_water", outbox::LowWater::kRaisePace,
                     [&] { return relay.low_water().Raise(); });
  loop::Loop checking("low_water_check", outbox::LowWater::kCheckPace,
                      [&] { return relay.low_water().Check(); });
  loop::Loop measuring(
      "backlog",
      {.busy = absl::Seconds(10), .idle = absl::Seconds(10), .rest_factor = 30},
      [&] { return LogBacklog(*db, settings); });
  loop::Loop heartbeat = monitoring::Heartbeat(*db, settings::Role::kRelay);

  const auto on_stored = [&] {
    if (continuous) relaying.Wake();
  };
  Drains drains(*db, settings, on_stored);
  RETURN_IF_ERROR(Annotate("sources", drains.ReadFile().status()));
  loop::Loop watching("sources", {absl::Seconds(2), absl::Seconds(2)},
                      [&] { return drains.Refresh(); });

  api_keys::Authorizer authorizer(*db, settings);
  EventApi events(*db, settings, authorizer, on_stored);
  MessageApi messages(*db, authorizer, events.emitter());
  rpc::Router router(authorizer);
  const answers::Keeper keeper(*db, nullptr);
  const auto once = [&](auto handle) {
    return [&keeper, handle](const v1::Key& caller, const auto& request,
                             const auto& context) {
      return keeper.Once(context.client_metadata(), caller, request,
                         [&](const answers::Ticket& /*ticket*/) {
                           return handle(caller, request);
                         });
    };
  };
  router.Add<v1::AcceptNonceRequest>(
      once([&](const v1::Key& caller, const auto& request) {
        return AcceptNonce(*db, caller, request, settings.database_timeout);
      }));
  router.Add<v1::CheckNonceRequest>(
      once([&](const v1::Key& caller, const auto& request) {
        return CheckNonce(*db, caller, request);
      }));
  router.Add<v1::RunPassRequest>(
      once([&](const v1::Key& /*caller*/, const auto& request) {
        return relay.RunPass(request);
      }));

  service::Parts parts{
      .rpcs = router.services(),
      .loops = {&raising, &checking, &measuring, &heartbeat, &watching},
      .prerequisite = [&] { return migrations::CheckSchema(*db); }};
  parts.rpcs.push_back(&events);
  parts.rpcs.push_back(&messages);
  if (period == absl::InfiniteDuration()) {
    spdlog::warn("relay_cadence is off: events wait for `postern relay run`");
  } else {
    parts.loops.push_back(&relaying);
    parts.loops.push_back(&*relaying_wide);
  }
  std::unique_ptr<gateway::Gateway> http;
  if (!settings.relay_http_listen.empty()) {
    ASSIGN_OR_RETURN(
        http,
        Annotate("relay_http_listen",
                 gateway::Gateway::Start(
                     settings, authorizer,
                     {.role = settings::Role::kRelay,
                      .address = settings.relay_http_listen,
                      .emit = std::bind_front(&EventApi::Store, &events)})));
    spdlog::info("gateway on {}", http->origin());
    parts.listening = [&](grpc::Server& server) { http->Open(server); };
    parts.drain = [&] { http->Drain(); };
  }
  absl::Status served = service::Serve(settings, parts);
  relay.ReleaseWide();
  return served;
}

}  // namespace postern::relay
