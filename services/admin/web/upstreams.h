#pragma once

#include <absl/status/status.h>
#include <google/protobuf/message.h>
#include <grpcpp/grpcpp.h>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <set>
#include <string_view>

#include "libs/common/platform/settings/settings.h"
#include "services/admin/call.h"

namespace postern::admin {

// The most calls that one service can have in progress, so that one that hangs
// leaves threads for the others. Long polls leave room for acknowledgements.
inline constexpr size_t kMostCallsToService = 128;
inline constexpr size_t kMostPolls = 96;

// Passes a public call to the service that owns it. Thread-safe.
class Upstreams {
 public:
  explicit Upstreams(const settings::Settings& settings);

  // Calls are UNAVAILABLE before Open and after Close. Close ends long polls
  // and waits for the other calls, so `admin` need not outlive it.
  void Open(grpc::Server& admin);
  void Close();

  absl::Status Call(const google::protobuf::MethodDescriptor& method,
                    grpc::ClientContext& context,
                    const google::protobuf::Message& request,
                    google::protobuf::Message& response);

 private:
  struct Service {
    std::string_view name;
    std::shared_ptr<grpc::Channel> channel;
    std::set<grpc::ClientContext*> calls;
  };

  Service& OwnerOf(const google::protobuf::MethodDescriptor& method);

  std::mutex mutex_;
  std::condition_variable call_ended_;
  bool open_ = false;
  Service admin_{"admin"};
  Service relay_{"relay"};
  Service dispatcher_{"dispatcher"};
};

}  // namespace postern::admin
