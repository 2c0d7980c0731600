#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <functional>
#include <vector>

#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/settings/settings.h"

namespace grpc {
class Server;
class Service;
}  // namespace grpc

namespace postern::service {

inline constexpr int kMaxRequestBytes = 8 << 20;

// What a service is made of. Everything in it must outlive Serve.
struct Parts {
  std::vector<grpc::Service*> rpcs;

  // Started once `prerequisite` holds, and stopped, in this order, last of all.
  std::vector<loop::Loop*> loops;

  // Polled until it is OK. Until then the service says why and is not ready.
  // INVALID_ARGUMENT means that a setting is wrong, and ends the service.
  std::function<absl::Status()> prerequisite;

  // Called once the RPCs are served.
  std::function<void(grpc::Server&)> listening;

  // Called on SIGTERM, while the loops and the RPCs still run.
  std::function<void()> drain;
};

// The whole of a service's main(): reads its settings, sets up logging, calls
// `run` and returns the exit code.
int Main(settings::Role role, int argc, char** argv,
         absl::Status (*run)(const settings::Settings&));

// Serves `parts`, reflection, health and metrics until SIGTERM or SIGINT,
// then winds down. The process is ended if that outlasts `shutdown_grace`.
//
// Health has two names. "" is readiness. "liveness" fails while a loop is
// stalled.
absl::Status Serve(const settings::Settings& settings, const Parts& parts);

}  // namespace postern::service
