#include "cli/dev/ports.h"

#include <fmt/core.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cerrno>

namespace postern::cli {

absl::StatusOr<int> Ports::Reserve(int usual) {
  const int fd =
      sockets_.emplace_back(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0))
          .get();
  sockaddr_in address{.sin_family = AF_INET,
                      .sin_port = htons(random_ ? 0 : usual),
                      .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int on = 1;
  if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
      bind(fd, generic, size) == 0 && getsockname(fd, generic, &size) == 0) {
    return ntohs(address.sin_port);
  }
  if (errno != EADDRINUSE || random_) {
    return absl::ErrnoToStatus(errno, "cannot bind a port on 127.0.0.1");
  }
  return absl::UnavailableError(fmt::format(
      "port {} is in use; stop what listens there, or pass --random-ports",
      usual));
}

}  // namespace postern::cli
