// Makes a server on loopback seem distant. It passes requests on at once and
// holds each answer for the whole round trip, which takes half the timers that
// delaying both directions would. Node's timers are too coarse for this.

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <iostream>
#include <string>
#include <string_view>
#include <thread>

namespace postern {
namespace {

using Clock = std::chrono::steady_clock;
using Buffer = std::array<char, 256 << 10>;

struct Chunk {
  Clock::time_point due;
  std::string bytes;
};

sockaddr_in Loopback(uint16_t port) {
  return {.sin_family = AF_INET,
          .sin_port = htons(port),
          .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

// Waits for bytes. The result is empty once the connection has ended.
std::string_view Receive(int from, Buffer& buffer) {
  const ssize_t size = read(from, buffer.data(), buffer.size());
  return {buffer.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

bool Send(int to, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(to, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0) return false;
    bytes.remove_prefix(sent);
  }
  return true;
}

bool ReadableBefore(int from, Clock::time_point deadline) {
  const int64_t left =
      std::chrono::nanoseconds(deadline - Clock::now()).count();
  if (left <= 0) return false;
  const timespec timeout = {left / 1'000'000'000, left % 1'000'000'000};
  pollfd wanted = {.fd = from, .events = POLLIN};
  return ppoll(&wanted, 1, &timeout, nullptr) > 0;
}

void Copy(int from, int to) {
  Buffer buffer;
  for (;;) {
    const std::string_view bytes = Receive(from, buffer);
    if (bytes.empty() || !Send(to, bytes)) break;
  }
  shutdown(to, SHUT_WR);
}

// Goes on reading while chunks wait, so the delay does not limit bandwidth.
void CopyLate(int from, int to, Clock::duration delay) {
  Buffer buffer;
  std::deque<Chunk> held;
  for (bool open = true; open || !held.empty();) {
    if (open && (held.empty() || ReadableBefore(from, held.front().due))) {
      const std::string_view bytes = Receive(from, buffer);
      open = !bytes.empty();
      held.push_back({Clock::now() + delay, std::string(bytes)});
      continue;
    }
    std::this_thread::sleep_until(held.front().due);
    if (!Send(to, held.front().bytes)) break;
    held.pop_front();
  }
  shutdown(to, SHUT_RDWR);
}

void Serve(int client, uint16_t port, Clock::duration delay) {
  const int server = socket(AF_INET, SOCK_STREAM, 0);
  const sockaddr_in address = Loopback(port);
  if (connect(server, reinterpret_cast<const sockaddr*>(&address),
              sizeof address) == 0) {
    const int on = 1;
    for (const int end : {client, server}) {
      setsockopt(end, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    }
    const std::jthread requests(Copy, client, server);
    CopyLate(server, client, delay);
  }
  close(server);
  close(client);
}

// Prints the port that it listens on. It returns only after a failure.
void Listen(uint16_t port, Clock::duration delay) {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in own = Loopback(0);
  socklen_t size = sizeof own;
  auto* address = reinterpret_cast<sockaddr*>(&own);
  if (bind(listener, address, size) != 0 || listen(listener, SOMAXCONN) != 0 ||
      getsockname(listener, address, &size) != 0) {
    return;
  }
  std::cout << "port " << ntohs(own.sin_port) << '\n' << std::flush;
  for (;;) {
    const int client = accept(listener, nullptr, nullptr);
    if (client < 0) return;
    std::thread(Serve, client, port, delay).detach();
  }
}

bool Parse(std::string_view text, uint16_t& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

}  // namespace
}  // namespace postern

int main(int argc, char** argv) {
  uint16_t port = 0;
  uint16_t microseconds = 0;
  if (argc != 3 || !postern::Parse(argv[1], port) ||
      !postern::Parse(argv[2], microseconds)) {
    std::cerr << "usage: delay-link PORT MICROSECONDS\n";
    return 2;
  }
  postern::Listen(port, std::chrono::microseconds(microseconds));
  std::perror("delay-link");
  return 1;
}
