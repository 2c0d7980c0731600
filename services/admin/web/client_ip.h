#pragma once

#include <string>

#include "libs/common/domain/guard/proxies.h"

namespace grpc {
class ServerContextBase;
}

namespace postern::admin {

// The metadata in which the gateway passes on its own caller's address.
inline constexpr const char* kClientIpHeader = "postern-client-ip";

// All the X-Forwarded-For values of some HTTP headers or gRPC metadata, as one
// list.
std::string ForwardedFor(const auto& headers) {
  std::string list;
  const auto [first, last] = headers.equal_range("x-forwarded-for");
  for (auto header = first; header != last; ++header)
    list.append(",").append(header->second.data(), header->second.size());
  return list;
}

// The address that a call came from, behind any trusted proxies.
std::string ClientIp(const grpc::ServerContextBase& context,
                     const guard::TrustedProxies& proxies);

}  // namespace postern::admin
