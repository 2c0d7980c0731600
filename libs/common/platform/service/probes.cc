#include "libs/common/platform/service/probes.h"

#include <grpcpp/health_check_service_interface.h>
#include <spdlog/spdlog.h>

#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/platform/rpc/tls.h"
#include "libs/common/platform/status.h"

namespace postern::service {
namespace {

using Page = HttpServer::Page;

Page Verdict(bool good, const char* otherwise) {
  return good ? Page{"ok\n"} : Page{otherwise, 503};
}

Page Metrics() {
  return {.body = metrics::Exposition(),
          .type = "text/plain; version=0.0.4; charset=utf-8"};
}

}  // namespace

absl::Status Probes::Listen(const settings::Settings& settings) {
  if (!settings.probe_listen.empty()) {
    // Never TLS, because the kubelet has no client certificate to show.
    const HttpServer::Pages pages{
        {"/livez", [this] { return Verdict(live_, "stalled\n"); }},
        {"/readyz", [this] { return Verdict(ready_, "not ready\n"); }}};
    ASSIGN_OR_RETURN(
        probes_, Annotate("probe_listen",
                          HttpServer::Start(settings.probe_listen, {}, pages)));
    spdlog::info("probes on {}", probes_->origin());
  }
  if (!settings.metrics_listen.empty()) {
    ASSIGN_OR_RETURN(
        metrics_,
        Annotate("metrics_listen",
                 HttpServer::Start(settings.metrics_listen,
                                   rpc::ListenerTls(settings),
                                   HttpServer::Pages{{"/metrics", Metrics}})));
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
