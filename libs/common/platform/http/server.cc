#include "libs/common/platform/http/server.h"

#include <algorithm>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <exception>
#include <list>
#include <thread>
#include <utility>

#include "libs/common/platform/http/connection.h"
#include "libs/common/platform/http/tls_context.h"
#include "libs/common/platform/process.h"
#include "libs/common/platform/status.h"

namespace postern::http {
namespace {

using asio::ip::tcp;
using boost::system::error_code;

constexpr size_t kConnectionsBytes = 96 << 20;
constexpr size_t kBodiesBytes = 48 << 20;
// OpenSSL's state and Asio's buffers come to about this much.
constexpr size_t kTlsConnectionBytes = 96 << 10;
// A client that keeps up is done with a large body sooner than this.
constexpr std::chrono::seconds kBodyGrace(2);
constexpr std::chrono::milliseconds kWatchPeriod(250);

// What a connection must count for, so that no more fit in the budget than are
// wanted or than the process has files for.
size_t ConnectionBytes(const Server::Options& options) {
  const size_t connections =
      std::min<size_t>(options.connections, RaiseFileLimit() / 2);
  return std::max(kConnectionsBytes / connections,
                  options.tls.cert.path.empty() ? 0 : kTlsConnectionBytes);
}

}  // namespace

class Server::Listener {
 public:
  Listener(const Options& options, Handler handler)
      : tls_(options.tls),
        commons_{.handler = std::move(handler),
                 .tls = NewTlsContext(tls_),
                 .connection_bytes = ConnectionBytes(options),
                 .connections = {kConnectionsBytes, {}},
                 .bodies = {kBodiesBytes, kBodyGrace}} {}

  // Returns the port.
  absl::StatusOr<int> Bind(const std::string& host, const std::string& port) {
    error_code error;
    for (const auto& found : tcp::resolver(io_).resolve(
             host, port, tcp::resolver::numeric_service, error)) {
      try {
        acceptor_ = tcp::acceptor(io_, found.endpoint());
        return acceptor_.local_endpoint().port();
      } catch (const boost::system::system_error& refusal) {
        error = refusal.code();
      }
    }
    return absl::UnavailableError(error.message());
  }

  void Start() {
    Spawn(Accept());
    thread_ = std::thread([this] { io_.run(); });
  }

  void Drain(Clock::duration patience) {
    if (!thread_.joinable()) return;
    asio::post(io_, [this, patience] {
      commons_.closing_at = Clock::now() + patience;
      acceptor_.close();
      WatchAll();
    });
    thread_.join();
    commons_.workers.join();
  }

 private:
  void Spawn(Task<void> task) {
    asio::co_spawn(io_, std::move(task), [](const std::exception_ptr& thrown) {
      if (thrown) std::rethrow_exception(thrown);
    });
  }

  Task<void> Accept() {
    while (acceptor_.is_open()) {
      error_code error;
      tcp::socket socket = co_await acceptor_.async_accept(
          asio::redirect_error(asio::use_awaitable, error));
      if (!error) {
        Spawn(Serve(std::move(socket)));
      } else if (acceptor_.is_open()) {
        // The process may be out of files for a moment.
        asio::steady_timer pause(io_, kWatchPeriod);
        co_await pause.async_wait(asio::use_awaitable);
      }
    }
  }

  Task<void> Serve(tcp::socket socket) {
    const auto connection =
        connections_.emplace(connections_.end(), std::move(socket), commons_);
    if (!std::exchange(watching_, true)) Spawn(Watch());
    co_await connection->Serve();
    connections_.erase(connection);
    if (connections_.empty() && commons_.closing_at) watch_timer_.cancel();
  }

  // It runs only while there are connections, so an idle server never wakes.
  Task<void> Watch() {
    while (!connections_.empty()) {
      error_code cancelled;
      watch_timer_.expires_after(kWatchPeriod);
      co_await watch_timer_.async_wait(
          asio::redirect_error(asio::use_awaitable, cancelled));
      WatchAll();
    }
    watching_ = false;
  }

  void WatchAll() {
    const Clock::time_point now = Clock::now();
    for (Connection& connection : connections_) connection.Watch(now);
  }

  rpc::Tls tls_;
  asio::io_context io_{1};
  Commons commons_;
  tcp::acceptor acceptor_{io_};
  asio::steady_timer watch_timer_{io_};
  bool watching_ = false;
  std::list<Connection> connections_;
  std::thread thread_;
};

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const Options& options,
                                                      Handler handler) {
  StartCounters();
  const size_t colon = options.address.rfind(':');
  const std::string host = options.address.substr(0, colon);
  std::unique_ptr<Server> server(new Server());
  server->listener_ = std::make_unique<Listener>(options, std::move(handler));
  ASSIGN_OR_RETURN(
      const int port,
      Annotate(
          "cannot bind " + options.address,
          server->listener_->Bind(
              host.starts_with('[') ? host.substr(1, host.size() - 2) : host,
              options.address.substr(colon + 1))));
  server->origin_ =
      fmt::format("{}://{}:{}",
                  options.tls.cert.path.empty() ? "http" : "https", host, port);
  server->listener_->Start();
  return server;
}

Server::~Server() { Drain(absl::Seconds(1)); }

void Server::Drain(absl::Duration patience) {
  listener_->Drain(absl::ToChronoMilliseconds(patience));
}

}  // namespace postern::http
