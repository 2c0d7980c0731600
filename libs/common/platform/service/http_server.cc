#include "libs/common/platform/service/http_server.h"

#include <httplib.h>
#include <spdlog/spdlog.h>

#include <utility>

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

std::unique_ptr<httplib::Server> NewServer(rpc::Tls& tls) {
  if (tls.cert.path.empty()) return std::make_unique<httplib::Server>();
  return std::make_unique<httplib::SSLServer>([&](SSL_CTX& context) {
    SSL_CTX_set_cert_cb(&context, LoadFiles, &tls);
    if (!tls.authorities.path.empty()) {
      SSL_CTX_set_verify(
          &context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    }
    // A resumed session would outlive the authority that let it in.
    SSL_CTX_set_session_cache_mode(&context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(&context, SSL_OP_NO_TICKET);
    return SSL_CTX_set_num_tickets(&context, 0) == 1 &&
           SSL_CTX_set_min_proto_version(&context, TLS1_2_VERSION) == 1;
  });
}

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
    : tls_(std::move(tls)), server_(NewServer(tls_)) {
  server_->new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  AllowOnly({"GET", "HEAD"}, *server_);
  server_->set_payload_max_length(1 << 20);
  server_->set_tcp_nodelay(true);
  // Idle connections would delay shutdown.
  server_->set_keep_alive_max_count(1);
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
