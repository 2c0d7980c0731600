#pragma once

namespace grpc {
class ServerBuilder;
}

namespace postern::service {

// Has the server record each of Postern's RPCs in postern_rpc_duration_seconds.
void TimeRpcs(grpc::ServerBuilder& builder);

}  // namespace postern::service
