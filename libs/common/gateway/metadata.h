#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "libs/common/domain/guard/proxies.h"
#include "libs/common/platform/http/message.h"
#include "libs/common/platform/rpc/rpc.h"

namespace grpc {
class ClientContext;
class ServerContextBase;
}  // namespace grpc

// What a call says about itself, on its way from HTTP's headers to a handler.

namespace postern::gateway {

struct Preamble {
  // Takes the request's credential, deadline, tenant and
  // address. The credential must be known to be a key's.
  static absl::StatusOr<Preamble> Of(const http::Request& request,
                                     const guard::TrustedProxies& proxies);

  void GiveTo(grpc::ClientContext& context) const;
  // The result borrows from this.
  rpc::Metadata View() const;

  std::vector<std::pair<std::string, std::string>> metadata;
  std::optional<absl::Duration> timeout;
};

// The address that a call came from, behind any trusted proxies and this
// process's own gateway.
std::string ClientIp(const grpc::ServerContextBase& context,
                     const guard::TrustedProxies& proxies);

}  // namespace postern::gateway
