#pragma once

#include <string>

namespace grpc {
class ServerContextBase;
}

namespace postern::admin {

// The metadata in which the gateway passes on its own caller's address.
inline constexpr const char* kClientIpHeader = "postern-client-ip";

// The address that a call came from: a proxy's, if it came through one.
std::string ClientIp(const grpc::ServerContextBase& context);

}  // namespace postern::admin
