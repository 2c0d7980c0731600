#pragma once

#include <google/protobuf/descriptor.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/method_handler.h>

#include <list>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/status.h"

namespace postern::rpc {

// Serves unary RPCs with plain functions, and lets no call reach one without
// being authorized.
//
// `authorizer.Authorize(metadata, request)` returns a StatusOr of a pointer to
// the caller. The authorizer must outlive the router, and the router the
// server.
template <typename Authorizer>
class Router {
 public:
  explicit Router(Authorizer& authorizer) : authorizer_(authorizer) {}

  // Serves the RPC that takes a Request. `handler(caller, request, context)`
  // returns a StatusOr of its response.
  template <typename Request, typename Handler>
  void Add(Handler handler) {
    using Message = google::protobuf::MessageLite;
    using Caller = decltype(**authorizer_.Authorize(Metadata(), Request()));
    using Response = std::invoke_result_t<Handler, Caller, const Request&,
                                          grpc::ServerContext&>::value_type;

    const auto answer = [this, handler](const grpc::ServerContext& context,
                                        const Request& request,
                                        Response& response) {
      ASSIGN_OR_RETURN(
          const auto caller,
          authorizer_.Authorize(context.client_metadata(), request));
      ASSIGN_OR_RETURN(response, handler(*caller, request, context));
      return absl::OkStatus();
    };
    const auto serve = [answer](grpc::Service* /*service*/,
                                grpc::ServerContext* context,
                                const Request* request, Response* response) {
      return ToGrpc(answer(*context, *request, *response));
    };

    // This is how the stubs that protoc generates register their methods.
    const google::protobuf::MethodDescriptor& method =
        MethodTaking(*Request::descriptor());
    Service& service = services_[method.service()];
    service.AddMethod(new grpc::internal::RpcServiceMethod(
        paths_.emplace_back(PathOf(method)).c_str(),
        grpc::internal::RpcMethod::NORMAL_RPC,
        new grpc::internal::RpcMethodHandler<grpc::Service, Request, Response,
                                             Message, Message>(serve,
                                                               &service)));
  }

  std::vector<grpc::Service*> services() {
    std::vector<grpc::Service*> all;
    all.reserve(services_.size());
    for (auto& [descriptor, service] : services_) all.push_back(&service);
    return all;
  }

 private:
  struct Service : grpc::Service {
    using grpc::Service::AddMethod;
  };

  Authorizer& authorizer_;
  std::list<std::string> paths_;
  std::map<const google::protobuf::ServiceDescriptor*, Service> services_;
};

}  // namespace postern::rpc
