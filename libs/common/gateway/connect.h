#pragma once

#include "libs/common/gateway/call.h"
#include "libs/common/platform/http/message.h"

namespace postern::gateway {

// Answers a request as a unary call of the Connect protocol.
void ServeConnect(const Shared& shared,
                  const google::protobuf::MethodDescriptor& method,
                  http::Exchange& exchange);

}  // namespace postern::gateway
