#include "services/sender/dialer.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <iterator>

namespace postern::sender {
namespace {

// The first is a round trip to the far side of the world. The second leaves
// time for a lost SYN, which is sent again after one second.
constexpr Clock::duration kLeastPatience = std::chrono::milliseconds(400);
constexpr Clock::duration kMostPatience = std::chrono::seconds(2);

bool IsEstablished(int socket) {
  sockaddr_storage peer{};
  socklen_t size = sizeof peer;
  return getpeername(socket, reinterpret_cast<sockaddr*>(&peer), &size) == 0;
}

}  // namespace

void Dialer::Prepare(std::span<const guard::Address> addresses,
                     Clock::duration timeout) {
  addresses_ = addresses;
  const auto shares = std::max<Clock::rep>(std::ssize(addresses), 1);
  patience_ = std::clamp(timeout / shares, kLeastPatience, kMostPatience);
  dials_.clear();
  moved_on_ = false;
}

int Dialer::Open(const curl_sockaddr& peer) {
  const int opened =
      socket(peer.family, peer.socktype | SOCK_CLOEXEC, peer.protocol);
  if (opened >= 0 && HasAlternative(guard::Address::Of(peer.addr)))
    dials_.push_back({opened, Clock::now() + patience_});
  return opened;
}

int Dialer::Close(int socket) {
  const auto is_closed = [&](const Dial& dial) {
    return dial.socket == socket;
  };
  if (std::erase_if(dials_, is_closed) > 0) moved_on_ = true;
  return close(socket);
}

void Dialer::AbandonSilent(Clock::time_point now) {
  for (Dial& dial : dials_) {
    if (now < dial.abandon_at) continue;
    dial.abandon_at = Clock::time_point::max();
    // libcurl sees a connection that was reset, and closes it.
    if (!IsEstablished(dial.socket)) shutdown(dial.socket, SHUT_RDWR);
  }
}

bool Dialer::HasAlternative(const guard::Address& address) const {
  const auto last = std::find_if(addresses_.rbegin(), addresses_.rend(),
                                 [&](const guard::Address& other) {
                                   return other.is_v6() == address.is_v6();
                                 });
  return last != addresses_.rend() && *last != address;
}

}  // namespace postern::sender
