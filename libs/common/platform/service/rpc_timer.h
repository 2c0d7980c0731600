#pragma once

#include <absl/status/status.h>
#include <google/protobuf/descriptor.h>

#include <chrono>
#include <memory>

namespace grpc::experimental {
class ServerInterceptorFactoryInterface;
}

namespace postern::service {

// Has a server record each of Postern's RPCs in postern_rpc_duration_seconds.
std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>
RpcTimer();

// Records one there that has ended now, and did not pass through the server.
void RecordRpc(const google::protobuf::MethodDescriptor& method,
               const absl::Status& outcome,
               std::chrono::steady_clock::time_point began);

}  // namespace postern::service
