#include "libs/common/platform/service/probes.h"

#include <grpcpp/health_check_service_interface.h>
#include <spdlog/spdlog.h>

#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/platform/rpc/tls.h"
#include "libs/common/platform/status.h"

namespace postern::service {
namespace {

http::Response Verdict(bool good, const char* otherwise) {
  return good ? http::Response(200, "ok\n") : http::Response(503, otherwise);
}

http::Response NotFound() { return {404, "not found\n"}; }

http::Response Metrics(const http::Request& request) {
  if (request.path != "/metrics") return NotFound();
  return {200, metrics::Exposition(),
          "text/plain; version=0.0.4; charset=utf-8"};
}

}  // namespace

absl::Status Probes::Listen(const settings::Settings& settings) {
  if (!settings.probe_listen.empty()) {
    // Never TLS, because the kubelet has no client certificate to show.
    const auto probe = [this](const http::Request& request) {
      if (request.path == "/livez") return Verdict(live_, "stalled\n");
      if (request.path == "/readyz") return Verdict(ready_, "not ready\n");
      return NotFound();
    };
    ASSIGN_OR_RETURN(
        probes_,
        Annotate("probe_listen", http::Server::Start({settings.probe_listen},
                                                     http::Pages(probe))));
    spdlog::info("probes on {}", probes_->origin());
  }
  if (!settings.metrics_listen.empty()) {
    ASSIGN_OR_RETURN(metrics_,
                     Annotate("metrics_listen",
                              http::Server::Start({settings.metrics_listen,
                                                   rpc::ListenerTls(settings)},
                                                  http::Pages(Metrics))));
    spdlog::info("metrics on {}", metrics_->origin());
  }
  return absl::OkStatus();
}

void Probes::Attach(grpc::HealthCheckServiceInterface& health) {
  health_ = &health;
  SetReady(ready_);
  SetLive(live_);
}

void Probes::SetReady(bool ready) {
  metrics::Gauge("postern_ready", "Whether the service is ready.")
      .Set(ready ? 1 : 0);
  ready_ = ready;
  health_->SetServingStatus("", ready);
}

void Probes::SetLive(bool live) {
  live_ = live;
  health_->SetServingStatus("liveness", live);
}

}  // namespace postern::service
