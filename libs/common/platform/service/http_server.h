#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <thread>

#include "libs/common/platform/rpc/tls.h"

namespace httplib {
class Server;
}

namespace postern::service {

// Answers requests, on threads of its own, until it is destroyed.
class HttpServer {
 public:
  struct Page {
    std::string body;
    int status = 200;
    std::string type = "text/plain";
  };

  // By path.
  using Pages = std::map<std::string, std::function<Page()>>;

  // `address` is host:port.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(
      const std::string& address, const rpc::Tls& tls, const Pages& pages);

  // For more than pages: `configure` adds the handlers.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(
      const std::string& address, const rpc::Tls& tls,
      const std::function<void(httplib::Server&)>& configure);
  ~HttpServer();

  // Such as "https://0.0.0.0:7450", with the port that was bound.
  const std::string& origin() const { return origin_; }

 private:
  explicit HttpServer(rpc::Tls tls);

  rpc::Tls tls_;
  const std::unique_ptr<httplib::Server> server_;
  int socket_ = -1;
  std::string origin_;
  std::thread thread_;
};

// Refuses other methods before their bodies are read, which the library would
// do without limit. A server begins with GET and HEAD.
void AllowOnly(std::set<std::string> methods, httplib::Server& server);

}  // namespace postern::service
