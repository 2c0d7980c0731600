#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <atomic>
#include <memory>

#include "libs/common/platform/http/server.h"
#include "libs/common/platform/settings/settings.h"

namespace grpc {
class HealthCheckServiceInterface;
}

namespace postern::service {

// Tells the outside how a service is doing: through gRPC's health service, and
// on `probe_listen` and `metrics_listen` where those are set. It begins live
// and not ready.
class Probes {
 public:
  absl::Status Listen(const settings::Settings& settings);

  // `health` must outlive the calls that follow.
  void Attach(grpc::HealthCheckServiceInterface& health);

  void SetReady(bool ready);
  void SetLive(bool live);

 private:
  grpc::HealthCheckServiceInterface* health_ = nullptr;
  std::atomic<bool> ready_ = false;
  std::atomic<bool> live_ = true;
  std::unique_ptr<http::Server> probes_;
  std::unique_ptr<http::Server> metrics_;
};

}  // namespace postern::service
