#include "libs/common/platform/service/intake.h"

#include <absl/strings/numbers.h>
#include <google/protobuf/message_lite.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/support/server_interceptor.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "libs/common/platform/metrics/metrics.h"

namespace postern::service {
namespace {

namespace gx = grpc::experimental;

constexpr int64_t kMostUnfinishedBytes = 96 << 20;
// A good call is allowed this much for its metadata and framing.
constexpr int64_t kCallBytes = 2 << 10;
// A fast network brings a megabyte each millisecond.
constexpr loop::Pace kCheckPace{.busy = absl::Milliseconds(5),
                                .idle = absl::Milliseconds(50)};

class Bookkeeper final : public gx::Interceptor {
 public:
  explicit Bookkeeper(std::atomic<int64_t>& handled) : handled_(handled) {}

  void Intercept(gx::InterceptorBatchMethods* batch) override {
    using Hook = gx::InterceptionHookPoints;
    if (batch->QueryInterceptionHookPoint(Hook::POST_RECV_MESSAGE)) {
      if (const auto* message = static_cast<google::protobuf::MessageLite*>(
              batch->GetRecvMessage()))
        handled_ += static_cast<int64_t>(message->ByteSizeLong());
    }
    if (batch->QueryInterceptionHookPoint(Hook::PRE_SEND_STATUS) &&
        batch->GetSendStatus().error_code() != grpc::UNAUTHENTICATED)
      handled_ += kCallBytes;
    batch->Proceed();
  }

 private:
  std::atomic<int64_t>& handled_;
};

class BookkeeperFactory final : public gx::ServerInterceptorFactoryInterface {
 public:
  explicit BookkeeperFactory(Intake::Ledger& handled) : handled_(handled) {}

  gx::Interceptor* CreateServerInterceptor(gx::ServerRpcInfo* call) override {
    // Any other kind of call has raw bytes in place of a message.
    if (call->type() != gx::ServerRpcInfo::Type::UNARY ||
        !std::string_view(call->method()).starts_with("/postern."))
      return nullptr;
    const std::string peer = call->server_context()->peer();
    uint32_t port = 0;
    if (!absl::SimpleAtoi(peer.substr(peer.rfind(':') + 1), &port) ||
        port >= handled_.size())
      return nullptr;
    return new Bookkeeper(handled_[port]);
  }

 private:
  Intake::Ledger& handled_;
};

int64_t ResidentBytes() {
  int64_t total = 0;
  int64_t resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * getpagesize();
}

// The port at one end of a socket, or zero.
int PortOf(int socket, decltype(&getsockname) end) {
  // An IPv4 address has its port in the same place.
  sockaddr_in6 address{};
  socklen_t size = sizeof address;
  if (end(socket, reinterpret_cast<sockaddr*>(&address), &size) != 0) return 0;
  return address.sin6_family == AF_INET || address.sin6_family == AF_INET6
             ? ntohs(address.sin6_port)
             : 0;
}

struct Client {
  std::vector<int> sockets;
  int64_t received = 0;
};

// Those that are connected to `port`, by their own ports.
std::map<int, Client> FindClients(int port) {
  std::map<int, Client> clients;
  std::error_code ignored;
  for (const auto& file :
       std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    const int socket = std::stoi(file.path().filename());
    tcp_info info{};
    socklen_t size = sizeof info;
    if (PortOf(socket, getsockname) != port ||
        getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size) != 0)
      continue;
    // The listening socket has no peer.
    if (const int peer = PortOf(socket, getpeername); peer != 0) {
      clients[peer].sockets.push_back(socket);
      clients[peer].received += static_cast<int64_t>(info.tcpi_bytes_received);
    }
  }
  return clients;
}

void Disconnect(int socket, int port, int peer) {
  // gRPC may have closed it, and its number may be another file's by now.
  const int held = dup(socket);
  if (PortOf(held, getsockname) == port && PortOf(held, getpeername) == peer)
    shutdown(held, SHUT_RDWR);
  close(held);
}

prometheus::Counter& CutCounter() {
  return metrics::Counter(
      "postern_grpc_cuts_total",
      "gRPC connections closed for their unfinished messages.");
}

}  // namespace

Intake::Intake() : loop_("intake", kCheckPace, [this] { return Check(); }) {}

std::unique_ptr<gx::ServerInterceptorFactoryInterface> Intake::Interceptor() {
  return std::make_unique<BookkeeperFactory>(*handled_);
}

void Intake::Start(int port) {
  port_ = port;
  // It starts at zero, so that the first cut shows as an increase.
  CutCounter();
  loop_.Start();
}

loop::Progress Intake::Check() {
  // A process may have thousands of sockets. Reading them all is not worth it
  // while it is small, and seldom is while it does not grow.
  const int64_t resident = ResidentBytes();
  const auto now = std::chrono::steady_clock::now();
  calm_bytes_ = std::min(calm_bytes_, resident);
  if (resident < kMostUnfinishedBytes ||
      (resident < calm_bytes_ + kMostUnfinishedBytes / 8 && now < calm_until_))
    return loop::Progress::kIdle;
  const std::map<int, Client> clients = FindClients(port_);
  // Each is some bytes, and the port of the client that holds them.
  std::vector<std::pair<int64_t, int>> unfinished;
  int64_t total = 0;
  for (const auto& [peer, client] : clients) {
    // What a client has been allowed and has not used is not saved up.
    std::atomic<int64_t>& handled = (*handled_)[peer];
    const int64_t bytes = client.received - handled;
    if (bytes < 0) handled += bytes;
    total += unfinished.emplace_back(std::max<int64_t>(bytes, 0), peer).first;
  }
  if (total < kMostUnfinishedBytes / 4) {
    calm_bytes_ = resident;
    calm_until_ = now + std::chrono::seconds(2);
    return loop::Progress::kIdle;
  }
  calm_bytes_ = 0;
  if (total < kMostUnfinishedBytes) return loop::Progress::kDone;

  std::ranges::sort(unfinished, std::greater());
  for (const auto& [bytes, peer] : unfinished) {
    if (total <= kMostUnfinishedBytes / 2) break;
    total -= bytes;
    for (const int socket : clients.at(peer).sockets)
      Disconnect(socket, port_, peer);
    CutCounter().Increment();
  }
  return loop::Progress::kDone;
}

}  // namespace postern::service
