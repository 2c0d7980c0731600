#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <memory>
#include <optional>
#include <string>

#include "libs/common/platform/rpc/tls.h"

namespace google::protobuf {
class Message;
}
namespace grpc {
class Channel;
}

namespace postern::cli {

// Calls one service with one API key. Thread-safe.
class Client {
 public:
  // With a `tenant`, each call is narrowed to that one.
  Client(std::string address, std::string key, const rpc::Tls& tls = {},
         std::optional<std::string> tenant = {});

  // Calls the RPC that takes `request`'s type. An error that the service did
  // not explain gains the next step to try.
  absl::Status Call(const google::protobuf::Message& request,
                    google::protobuf::Message& response,
                    absl::Duration timeout = absl::Seconds(30)) const;

 private:
  std::string address_;
  std::string key_;
  std::optional<std::string> tenant_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace postern::cli
