#include "services/sender/brokers/line.h"

#include <fcntl.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdint>
#include <thread>

namespace postern::sender {
namespace {

constexpr uint64_t kLargestGreeting = 256 << 10;

uint64_t BytesReceived(int socket) {
  tcp_info info{};
  socklen_t size = sizeof info;
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size);
  return info.tcpi_bytes_received;
}

}  // namespace

std::variant<Route, Outcome> Line::Find(const guard::Destination& host) const {
  constexpr std::chrono::milliseconds kLookupCheck(10);
  for (;; std::this_thread::sleep_for(kLookupCheck)) {
    std::variant<Route, Obstacle> plan = egress_.PlanDirect(host, resolver_);
    auto* obstacle = std::get_if<Obstacle>(&plan);
    if (obstacle == nullptr) return std::get<Route>(std::move(plan));
    if (!obstacle->temporary || TimeIsUp())
      return Failure(obstacle->kind, std::move(obstacle->cause));
    resolver_.CheckIfSlow();
  }
}

void Line::Watch(int socket) {
  const std::lock_guard lock(mutex_);
  if (watched_ >= 0) close(watched_);
  watched_ = socket < 0 ? -1 : fcntl(socket, F_DUPFD_CLOEXEC, 0);
}

void Line::Enforce() {
  const std::lock_guard lock(mutex_);
  if (watched_ < 0) return;
  if (TimeIsUp() || (greeting_ && BytesReceived(watched_) > kLargestGreeting))
    shutdown(watched_, SHUT_RDWR);
}

}  // namespace postern::sender
