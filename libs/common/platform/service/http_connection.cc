#include "libs/common/platform/service/http_connection.h"

#include <absl/strings/match.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <utility>

#include "libs/common/platform/text.h"

namespace postern::service {
namespace {

constexpr int kPollMilliseconds = 100;

bool IsOurs(std::string_view name) {
  return absl::StartsWithIgnoreCase(ToAbsl(name), "postern-");
}

void Describe(int socket, decltype(getpeername) get_address, std::string& ip,
              int& port) {
  sockaddr_storage address{};
  socklen_t length = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> service{};
  if (get_address(socket, generic, &length) != 0 ||
      getnameinfo(generic, length, host.data(), host.size(), service.data(),
                  service.size(), NI_NUMERICHOST | NI_NUMERICSERV) != 0)
    return;
  ip = host.data();
  port = std::stoi(service.data());
}

}  // namespace

HttpConnection::HttpConnection(int socket, SSL_CTX* tls)
    : socket_(socket),
      tls_(tls == nullptr ? nullptr : SSL_new(tls), SSL_free) {}

HttpConnection::~HttpConnection() {
  if (tls_ != nullptr && SSL_is_init_finished(tls_.get()) == 1)
    SSL_shutdown(tls_.get());
  shutdown(socket_, SHUT_RDWR);
  close(socket_);
}

bool HttpConnection::Accept(const std::function<bool()>& patient) {
  const auto arrives = [&] {
    pollfd wanted{socket_, POLLIN};
    do {
      if (poll(&wanted, 1, kPollMilliseconds) > 0) return true;
    } while (patient());
    return false;
  };
  if (!arrives()) return false;
  return tls_ == nullptr || (SSL_set_fd(tls_.get(), socket_) == 1 &&
                             SSL_accept(tls_.get()) == 1 && arrives());
}

void HttpConnection::RestoreHeaders(httplib::Request& request) const {
  std::erase_if(request.headers,
                [](const auto& header) { return IsOurs(header.first); });
  request.headers.insert(kept_.begin(), kept_.end());
}

bool HttpConnection::is_writable() const {
  char next = 0;
  const ssize_t peeked = recv(socket_, &next, 1, MSG_PEEK | MSG_DONTWAIT);
  return peeked > 0 || (peeked < 0 && errno == EAGAIN);
}

ssize_t HttpConnection::read(char* data, size_t size) {
  if (unread_.empty()) {
    const ssize_t got = tls_ == nullptr
                            ? recv(socket_, buffer_.data(), buffer_.size(), 0)
                            : SSL_read(tls_.get(), buffer_.data(),
                                       static_cast<int>(buffer_.size()));
    if (got <= 0) return got;
    unread_ = {buffer_.data(), static_cast<size_t>(got)};
  }
  const size_t count = unread_.copy(data, size);
  unread_.remove_prefix(count);
  WatchHead({data, count});
  return static_cast<ssize_t>(count);
}

ssize_t HttpConnection::write(const char* data, size_t size) {
  if (!is_writable()) return -1;
  if (tls_ == nullptr) return send(socket_, data, size, MSG_NOSIGNAL);
  size_t written = 0;
  return SSL_write_ex(tls_.get(), data, size, &written) == 1
             ? static_cast<ssize_t>(written)
             : -1;
}

void HttpConnection::get_remote_ip_and_port(std::string& ip, int& port) const {
  Describe(socket_, getpeername, ip, port);
}

void HttpConnection::get_local_ip_and_port(std::string& ip, int& port) const {
  Describe(socket_, getsockname, ip, port);
}

void HttpConnection::WatchHead(std::string_view bytes) {
  for (size_t i = 0; i < bytes.size() && in_head_; ++i) {
    line_ += bytes[i];
    if (bytes[i] != '\n') continue;
    const std::string line = std::exchange(line_, "");
    in_head_ = line != "\r\n";
    if (const size_t colon = line.find(':');
        colon != std::string::npos && IsOurs(line))
      kept_.emplace(Trim(line.substr(0, colon)), Trim(line.substr(colon + 1)));
  }
}

}  // namespace postern::service
