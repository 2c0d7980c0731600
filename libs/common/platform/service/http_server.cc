#include "libs/common/platform/service/http_server.h"

#include <absl/time/clock.h>
#include <httplib.h>
#include <spdlog/spdlog.h>

#include <utility>

#include "libs/common/platform/service/http_connection.h"
#include "libs/common/platform/status.h"

namespace postern::service {
namespace {

constexpr size_t kThreads = 8;

// Runs in each handshake. These listeners see few enough for that to be the
// simplest way to follow a renewal.
int LoadFiles(SSL* connection, void* tls) {
  const absl::Status status =
      rpc::LoadTls(*static_cast<rpc::Tls*>(tls), *connection);
  if (!status.ok()) spdlog::error("{}", Message(status));
  return status.ok() ? 1 : 0;
}

using TlsContext = std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)>;

// Null for plain HTTP.
TlsContext NewTlsContext(rpc::Tls& tls) {
  if (tls.cert.path.empty()) return {nullptr, SSL_CTX_free};
  TlsContext context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX_set_cert_cb(context.get(), LoadFiles, &tls);
  if (!tls.authorities.path.empty())
    SSL_CTX_set_verify(context.get(),
                       SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT,
                       nullptr);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // A resumed session would outlive the authority that let it in.
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(context.get(), 0);
  return context;
}

// Answers one request on each connection, by way of HttpConnection.
class OneRequestServer final : public httplib::Server {
 public:
  explicit OneRequestServer(rpc::Tls& tls) : tls_(NewTlsContext(tls)) {}

 private:
  bool process_and_close_socket(socket_t socket) override {
    HttpConnection connection(socket, tls_.get());
    const absl::Time end = absl::Now() + absl::Seconds(keep_alive_timeout_sec_);
    // An idle connection must not delay shutdown.
    const auto patient = [&] {
      return svr_sock_ != INVALID_SOCKET && absl::Now() < end;
    };
    return connection.Accept(patient) && Answer(*this, connection);
  }

  // Debian 12's httplib asks the stream for its addresses, and Debian 13's has
  // to be told them.
  static bool Answer(auto& server, HttpConnection& connection) {
    const std::function<void(httplib::Request&)> restore =
        [&](httplib::Request& request) { connection.RestoreHeaders(request); };
    bool closed = false;
    if constexpr (requires {
                    server.process_request(connection, true, closed, restore);
                  }) {
      return server.process_request(connection, true, closed, restore);
    } else {
      std::string ip;
      int port = 0;
      connection.get_remote_ip_and_port(ip, port);
      return server.process_request(connection, ip, port, "", 0, true, closed,
                                    restore);
    }
  }

  const TlsContext tls_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(
    const std::string& address, const rpc::Tls& tls, const Pages& pages) {
  return Start(address, tls, [&](httplib::Server& server) {
    for (const auto& [path, make] : pages) {
      server.Get(path,
                 [make](const httplib::Request&, httplib::Response& response) {
                   const Page page = make();
                   response.status = page.status;
                   response.set_content(page.body, page.type);
                 });
    }
  });
}

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(
    const std::string& address, const rpc::Tls& tls,
    const std::function<void(httplib::Server&)>& configure) {
  std::unique_ptr<HttpServer> self(new HttpServer(tls));
  httplib::Server& server = *self->server_;
  configure(server);

  const size_t colon = address.rfind(':');
  const std::string host = address.substr(0, colon);
  const std::string bare =
      host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
  int port = std::stoi(address.substr(colon + 1));
  const bool bound = port == 0 ? (port = server.bind_to_any_port(bare)) > 0
                               : server.bind_to_port(bare, port);
  if (!bound) return absl::UnavailableError("cannot bind " + address);
  // The library lets only five connections wait, and a sixth loses a second.
  listen(self->socket_, SOMAXCONN);

  self->origin_ = fmt::format(
      "{}://{}:{}", tls.cert.path.empty() ? "http" : "https", host, port);
  self->thread_ = std::thread([&server] { server.listen_after_bind(); });
  // Until it runs, stop() would do nothing.
  while (!server.is_running()) std::this_thread::yield();
  return self;
}

HttpServer::HttpServer(rpc::Tls tls)
    : tls_(std::move(tls)), server_(std::make_unique<OneRequestServer>(tls_)) {
  server_->new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  AllowOnly({"GET", "HEAD"}, *server_);
  server_->set_payload_max_length(1 << 20);
  server_->set_tcp_nodelay(true);
  // A connection holds one of the few threads while it waits for its request.
  server_->set_keep_alive_timeout(1);

  // The default, SO_REUSEPORT, would let two processes share the port unawares.
  server_->set_socket_options([this](int socket) {
    socket_ = socket;
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
}

HttpServer::~HttpServer() {
  server_->stop();
  if (thread_.joinable()) thread_.join();
}

void AllowOnly(std::set<std::string> methods, httplib::Server& server) {
  server.set_pre_routing_handler(
      [methods = std::move(methods)](const httplib::Request& request,
                                     httplib::Response& response) {
        if (methods.contains(request.method))
          return httplib::Server::HandlerResponse::Unhandled;
        response.status = 405;
        return httplib::Server::HandlerResponse::Handled;
      });
}

}  // namespace postern::service
