#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>
#include <string>

#include "libs/common/platform/http/server.h"

namespace postern::cli {

struct Webhook {
  std::string id;
  std::string body;
};

// A Standard Webhooks receiver on a free loopback port, with a secret of its
// own. Its destructor waits for requests in progress.
class Receiver {
 public:
  // Gets each verified webhook, on any thread. False asks for a retry.
  using Handler = std::function<bool(const Webhook&)>;

  static absl::StatusOr<std::unique_ptr<Receiver>> Start(Handler handler);

  std::string url() const { return server_->origin() + "/"; }
  std::string secret() const;

 private:
  explicit Receiver(Handler handler);

  void Answer(http::Exchange& exchange) const;
  http::Response Judge(const http::Request& request) const;

  const std::string key_;
  const Handler handler_;
  std::unique_ptr<http::Server> server_;
};

}  // namespace postern::cli
