#include "services/admin/web/client_ip.h"

#include <absl/strings/str_replace.h>
#include <grpcpp/server_context.h>

namespace postern::admin {

std::string ClientIp(const grpc::ServerContextBase& context,
                     const guard::TrustedProxies& proxies) {
  // Such as "ipv4:192.0.2.1:50000" or "ipv6:%5B2001:db8::1%5D:50000".
  const std::string peer = context.peer();
  if (peer.starts_with("ipv")) {
    const size_t start = peer.find(':') + 1;
    return proxies.ClientOf(
        absl::StrReplaceAll(peer.substr(start, peer.rfind(':') - start),
                            {{"%5B", ""}, {"%5D", ""}}),
        ForwardedFor(context.client_metadata()));
  }
  // Only this process's own calls are not over IP, so no caller can forge this.
  const auto header = context.client_metadata().find(kClientIpHeader);
  if (header == context.client_metadata().end()) return "";
  return {header->second.data(), header->second.size()};
}

}  // namespace postern::admin
