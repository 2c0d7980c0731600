#pragma once

#include <functional>
#include <memory>
#include <string>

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
  settings::Role role;
  api_keys::Authorizer& keys;
  const guard::TrustedProxies& proxies;
  Upstreams& upstreams;
  // It may be empty.
  const Emit& emit;

  // Admin passes on the other services' calls too. Any other takes only its
  // own.
  bool Takes(const google::protobuf::MethodDescriptor& method) const {
    return role == settings::Role::kAdmin || role == OwnerOf(method);
  }
};

// One request, on its way through an RPC to a response. A subclass knows one
// protocol. Each step starts the next, and whoever is to run that keeps the
// call alive.
class HttpCall : public std::enable_shared_from_this<HttpCall> {
 public:
  HttpCall(const Shared& shared,
           const google::protobuf::MethodDescriptor& method,
           http::Exchange& exchange)
      : shared_(shared), method_(method), exchange_(exchange) {}
  virtual ~HttpCall() = default;

  // Checks the key, and only then reads the body. The owning service checks it
  // too, but by then a stranger's megabytes would have been stored and parsed.
  void Start();

 protected:
  // Makes the RPC, once the body has been read. It must lead to Finish.
  virtual void Forward() = 0;
  virtual http::Response Encode(const google::protobuf::Message& answer) = 0;
  virtual http::Response Encode(const http::Refusal& refusal) = 0;

  template <typename Self, typename... Arguments>
  std::function<void(Arguments...)> Then(void (Self::*step)(Arguments...)) {
    return std::bind_front(step,
                           std::static_pointer_cast<Self>(shared_from_this()));
  }

  // Responds with the answer of `rpc_`, or with an error.
  void Finish(const absl::Status& status);
  Upstreams::Done Finishing() { return Then(&HttpCall::Finish); }
  void Refuse(const http::Refusal& refusal) { Respond(Encode(refusal)); }

  const Shared shared_;
  const google::protobuf::MethodDescriptor& method_;
  http::Exchange& exchange_;
  std::unique_ptr<Rpc> rpc_ = std::make_unique<Rpc>(method_);
  std::string secret_;

 private:
  void Read(const absl::StatusOr<access::Caller>& caller);
  void Proceed(const http::Refusal& unread);
  void Answer() { Respond(Encode(*rpc_->response)); }
  void Respond(http::Response response);
};

}  // namespace postern::gateway
