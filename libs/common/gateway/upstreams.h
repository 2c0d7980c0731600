#pragma once

#include <absl/status/status.h>
#include <google/protobuf/message.h>
#include <grpcpp/grpcpp.h>

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "libs/common/platform/settings/settings.h"

namespace postern::gateway {

// The service that serves a public call.
settings::Role OwnerOf(const google::protobuf::MethodDescriptor& method);

// Whether a call may wait for a long time, and changes nothing until it ends.
bool IsLongPoll(const google::protobuf::MethodDescriptor& method);

// A unary call of any method.
struct Rpc {
  explicit Rpc(const google::protobuf::MethodDescriptor& method);

  const google::protobuf::MethodDescriptor& method;
  grpc::ClientContext context;
  std::unique_ptr<google::protobuf::Message> request;
  const std::unique_ptr<google::protobuf::Message> response;
};

// Passes public calls to the services that own them, with no thread for each.
// Thread-safe.
class Upstreams {
 public:
  using Done = std::function<void(const absl::Status&)>;

  Upstreams();
  ~Upstreams();

  // A service's calls are UNAVAILABLE before Open and after Close.
  void Open(settings::Role service, std::shared_ptr<grpc::Channel> channel);
  // Waits for the calls that are in progress.
  void Close();

  // Takes the request. `rpc` must live until `done` is called, which happens on
  // a thread that all calls share.
  void Call(Rpc& rpc, Done done);

 private:
  struct Service {
    std::shared_ptr<grpc::Channel> channel;
    int calls = 0;
  };
  struct Pending;

  // Counts a call as in progress, and returns its channel.
  absl::StatusOr<std::shared_ptr<grpc::Channel>> Admit(const Rpc& rpc);
  void Complete();

  std::mutex mutex_;
  std::condition_variable call_ended_;
  std::map<settings::Role, Service> services_;
  grpc::CompletionQueue queue_;
  std::thread completer_;
};

}  // namespace postern::gateway
