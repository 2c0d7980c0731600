#include "libs/common/platform/http/stream.h"

#include <poll.h>

#include <array>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <tuple>
#include <utility>

namespace postern::http {
namespace {

using boost::system::error_code;

auto Noting(error_code& error) {
  return asio::redirect_error(asio::use_awaitable, error);
}

}  // namespace

Stream::Stream(asio::ip::tcp::socket socket, asio::ssl::context* tls)
    : socket_(std::move(socket)) {
  error_code ignored;
  std::ignore = socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
  peer_ = socket_.remote_endpoint(ignored).address().to_string();
  if (tls != nullptr) tls_.emplace(socket_, *tls);
}

Task<bool> Stream::ShakeHands() {
  error_code error;
  if (tls_)
    co_await tls_->async_handshake(asio::ssl::stream_base::server,
                                   Noting(error));
  co_return !error;
}

Task<size_t> Stream::Read(asio::mutable_buffer into) {
  error_code error;
  if (tls_) co_return co_await tls_->async_read_some(into, Noting(error));
  co_return co_await socket_.async_read_some(into, Noting(error));
}

Task<bool> Stream::Write(std::string_view head, std::string_view body) {
  const std::array parts{asio::buffer(head), asio::buffer(body)};
  error_code error;
  if (tls_) {
    co_await asio::async_write(*tls_, parts, Noting(error));
  } else {
    co_await asio::async_write(socket_, parts, Noting(error));
  }
  co_return !error;
}

Task<void> Stream::Linger() {
  // Nothing reads it, so all of a thread's connections can share it.
  thread_local std::array<char, 64 << 10> dropped;
  error_code error;
  std::ignore = socket_.shutdown(asio::socket_base::shutdown_send, error);
  while (!error)
    co_await socket_.async_read_some(asio::buffer(dropped), Noting(error));
}

void Stream::Cut() {
  error_code ignored;
  std::ignore = socket_.close(ignored);
}

bool Stream::HasHungUp() {
  pollfd watched{socket_.native_handle(), POLLRDHUP};
  return !socket_.is_open() || poll(&watched, 1, 0) > 0;
}

bool Stream::HasUnreadBytes() const {
  error_code ignored;
  return socket_.available(ignored) > 0;
}

}  // namespace postern::http
