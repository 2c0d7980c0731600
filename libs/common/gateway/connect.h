#pragma once

#include <functional>

#include "libs/common/domain/guard/proxies.h"
#include "libs/common/gateway/upstreams.h"
#include "libs/common/platform/http/message.h"
#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/store/api_keys/authorizer.h"
#include "postern/v1/event.pb.h"

namespace postern::gateway {

// Serves Emit within this process, as the relay's EventApi::Store does. The way
// through gRPC would double what the call costs the relay.
using Emit = std::function<void(const rpc::Metadata&, const v1::EmitRequest&,
                                v1::EmitResponse&, Upstreams::Done)>;

// What a gateway's requests share.
struct Shared {
  api_keys::Authorizer& keys;
  const guard::TrustedProxies& proxies;
  Upstreams& upstreams;
  // It may be empty.
  const Emit& emit;
};

// Answers a request as a unary call of the Connect protocol.
void ServeConnect(const Shared& shared,
                  const google::protobuf::MethodDescriptor& method,
                  http::Exchange& exchange);

}  // namespace postern::gateway
