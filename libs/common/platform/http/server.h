#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <memory>
#include <string>

#include "libs/common/platform/http/message.h"
#include "libs/common/platform/rpc/tls.h"

namespace postern::http {

// Serves HTTP/1.1 on one thread of its own. A connection costs no thread, and
// docs/api.md states the limits on what each may hold and for how long.
class Server {
 public:
  struct Options {
    // It has the form host:port.
    std::string address;
    rpc::Tls tls;
    // With more, those that have kept the server waiting longest are closed.
    int connections = 128;
  };

  // Raises the process's limit on open files.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const Options& options,
                                                       Handler handler);
  ~Server();

  // Closes the port and the idle connections, and waits until every request has
  // been answered. Clients that are sending or receiving get `patience`.
  void Drain(absl::Duration patience);

  // Such as "https://0.0.0.0:7450", with the port that was bound.
  const std::string& origin() const { return origin_; }

 private:
  class Listener;

  Server() = default;

  std::unique_ptr<Listener> listener_;
  std::string origin_;
};

}  // namespace postern::http
