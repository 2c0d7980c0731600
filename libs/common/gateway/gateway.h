#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>
#include <string>

#include "libs/common/domain/guard/proxies.h"
#include "libs/common/gateway/call.h"
#include "libs/common/gateway/upstreams.h"
#include "libs/common/platform/http/message.h"
#include "libs/common/platform/http/server.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/store/api_keys/authorizer.h"

namespace postern::gateway {

// A service's HTTP port. It turns the Connect protocol's calls and Svix's
// routes into RPCs, and knows the calls only by their descriptors.
class Gateway {
 public:
  struct Options {
    settings::Role role{};
    std::string address;
    // Answers GET and HEAD, but for /healthz and what is under /api/.
    std::function<http::Response(const http::Request&)> pages;
    // Only the relay gives this.
    Emit emit;
  };

  // The other arguments must outlive it.
  static absl::StatusOr<std::unique_ptr<Gateway>> Start(
      const settings::Settings& settings, api_keys::Authorizer& keys,
      Options options);

  // The service's own calls are UNAVAILABLE until this.
  void Open(grpc::Server& own);

  // Ends long polls, and returns once the other requests are answered. Call it
  // before the gRPC server stops.
  void Drain();

  const std::string& origin() const { return server_->origin(); }

 private:
  Gateway(const settings::Settings& settings, api_keys::Authorizer& keys,
          Options options, guard::TrustedProxies proxies);

  void Route(http::Exchange& exchange);
  http::Response Page(const http::Request& request) const;

  const settings::Settings& settings_;
  api_keys::Authorizer& keys_;
  const Options options_;
  const guard::TrustedProxies proxies_;
  Upstreams upstreams_;
  std::unique_ptr<http::Server> server_;
};

}  // namespace postern::gateway
