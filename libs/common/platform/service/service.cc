#include "libs/common/platform/service/service.h"

#include <absl/status/statusor.h>
#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <grpc/health/v1/health.pb.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/platform/process.h"
#include "libs/common/platform/rpc/tls.h"
#include "libs/common/platform/service/intake.h"
#include "libs/common/platform/service/logging.h"
#include "libs/common/platform/service/probes.h"
#include "libs/common/platform/service/rpc_timer.h"
#include "libs/common/platform/status.h"

namespace postern::service {

namespace {

constexpr int kFirstPort = 7451;
constexpr int kMaxCallsInProgress = 1024;
constexpr int kHandshakeMilliseconds = 10'000;

sigset_t StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  return signals;
}

bool StopRequested(absl::Duration wait) {
  const sigset_t signals = StopSignals();
  const timespec timeout = absl::ToTimespec(wait);
  return sigtimedwait(&signals, nullptr, &timeout) > 0;
}

absl::StatusOr<std::unique_ptr<grpc::Server>> Listen(
    const settings::Settings& settings, const Parts& parts, Intake& intake) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  // Reflection can describe the health service only if its messages are linked.
  grpc::health::v1::HealthCheckRequest::descriptor();

  const std::string& address = settings.listen;
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort(
      address, rpc::ServerCredentials(rpc::ListenerTls(settings)), &port);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  builder.SetResourceQuota(
      grpc::ResourceQuota().SetMaxThreads(kMaxCallsInProgress));
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS,
                             kMaxCallsInProgress);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS,
                             kHandshakeMilliseconds);
  // With the default of two, gRPC starts and ends a thread for most calls.
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 128);
  // Clients reconnect this often, which is how they find new replicas.
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, 30'000);
  builder.AddChannelArgument(
      GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1'000);
  for (grpc::Service* rpc : parts.rpcs) builder.RegisterService(rpc);
  std::vector<
      std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>>
      interceptors;
  interceptors.push_back(RpcTimer());
  interceptors.push_back(intake.Interceptor());
  builder.experimental().SetInterceptorCreators(std::move(interceptors));

  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr)
    return absl::UnavailableError("listen: cannot bind " + address);
  intake.Start(port);
  spdlog::info("listening on {}:{}", address.substr(0, address.rfind(':')),
               port);
  return server;
}

// Fails only if a setting is wrong. Otherwise the result says whether the
// prerequisite holds, and `said` keeps a reason from being logged twice.
absl::StatusOr<bool> TryPrerequisite(const Parts& parts, absl::Status& said) {
  absl::Status status =
      parts.prerequisite ? parts.prerequisite() : absl::OkStatus();
  if (absl::IsInvalidArgument(status)) return status;
  if (!status.ok() && std::exchange(said, status) != status)
    spdlog::warn("not ready: {}", Message(status));
  return status.ok();
}

// Whether no loop is stalled.
bool CheckLoops(const Parts& parts, absl::Duration limit) {
  bool live = true;
  for (const loop::Loop* loop : parts.loops) {
    const bool stalled = loop->Stalled(limit);
    if (stalled) spdlog::critical("{}: stalled", loop->name());
    metrics::Gauge("postern_loop_stalled", "Whether a loop is stalled.",
                   {{"loop", loop->name()}})
        .Set(stalled ? 1 : 0);
    live = live && !stalled;
  }
  return live;
}

// Returns on SIGTERM or SIGINT.
void RunLoops(const settings::Settings& settings, const Parts& parts,
              Probes& probes) {
  for (loop::Loop* loop : parts.loops) loop->Start();
  probes.SetLive(CheckLoops(parts, settings.stalled_after));
  probes.SetReady(true);
  spdlog::info("ready");
  while (!StopRequested(std::min(absl::Seconds(5), settings.stalled_after / 2)))
    probes.SetLive(CheckLoops(parts, settings.stalled_after));
}

// Exiting mid-step is safe: it is what a crash does, and no promise rests on a
// clean exit.
void ExitAfter(absl::Duration grace) {
  std::thread([grace] {
    absl::SleepFor(grace);
    spdlog::error("shutdown_grace has passed; exiting with work unfinished");
    std::_Exit(EXIT_FAILURE);
  }).detach();
}

}  // namespace

int Main(settings::Role role, int argc, char** argv,
         absl::Status (*run)(const settings::Settings&)) {
  InitProcess();
  // Blocked before any thread starts, so that only Serve receives them.
  const sigset_t signals = StopSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  SetUpLogging(role, settings::DefaultSettings());

  const absl::Status status = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(std::optional<settings::Settings> settings,
                     settings::LoadSettings(role, argc, argv));
    if (!settings) return absl::OkStatus();
    if (settings->listen.empty()) {
      settings->listen =
          fmt::format("0.0.0.0:{}", kFirstPort + static_cast<int>(role));
    }
    SetUpLogging(role, *settings);
    RETURN_IF_ERROR(rpc::CheckTls(rpc::ListenerTls(*settings)));
    RETURN_IF_ERROR(rpc::CheckTls(rpc::DispatcherClientTls(*settings)));
    metrics::Gauge("postern_build_info", "Always 1.",
                   {{"service", std::string(settings::RoleName(role))},
                    {"version", std::string(settings::Version())}})
        .Set(1);
    return run(*settings);
  }();
  if (status.ok()) return EXIT_SUCCESS;
  spdlog::critical("{}", Message(status));
  return EXIT_FAILURE;
}

absl::Status Serve(const settings::Settings& settings, const Parts& parts) {
  Intake intake;
  Probes probes;
  RETURN_IF_ERROR(probes.Listen(settings));

  // Tried before listening, so that a wrong setting ends it before any call.
  absl::Status said;
  ASSIGN_OR_RETURN(bool ready, TryPrerequisite(parts, said));
  ASSIGN_OR_RETURN(const std::unique_ptr<grpc::Server> server,
                   Listen(settings, parts, intake));
  probes.Attach(*server->GetHealthCheckService());
  if (parts.listening) parts.listening(*server);
  while (!ready && !StopRequested(absl::Milliseconds(250))) {
    ASSIGN_OR_RETURN(ready, TryPrerequisite(parts, said));
  }
  if (ready) RunLoops(settings, parts, probes);

  spdlog::info("stopping");
  ExitAfter(settings.shutdown_grace);
  probes.SetReady(false);
  if (parts.drain) parts.drain();
  server->Shutdown(
      absl::ToChronoTime(absl::Now() + settings.shutdown_grace / 4));
  for (loop::Loop* loop : parts.loops) loop->Stop();
  return absl::OkStatus();
}

}  // namespace postern::service
