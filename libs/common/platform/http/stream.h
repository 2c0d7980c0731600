#pragma once

#include <boost/asio/awaitable.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace postern::http {

namespace asio = boost::asio;

template <typename T>
using Task = asio::awaitable<T>;

// A client's socket, with or without TLS. An operation that fails returns false
// or zero, and the stream is of no further use.
class Stream {
 public:
  // `tls` is null for plain HTTP.
  Stream(asio::ip::tcp::socket socket, asio::ssl::context* tls);
  Stream(const Stream&) = delete;

  Task<bool> ShakeHands();
  Task<size_t> Read(asio::mutable_buffer into);
  Task<bool> Write(std::string_view head, std::string_view body = {});

  // Ends the sending, and drops what arrives until the client closes too. To
  // close on unread bytes would reset the connection, and could lose a
  // response.
  Task<void> Linger();

  // Makes the operation that is in progress fail, and all later ones.
  void Cut();

  bool HasHungUp();
  bool HasUnreadBytes() const;
  const std::string& peer() const { return peer_; }

 private:
  asio::ip::tcp::socket socket_;
  std::optional<asio::ssl::stream<asio::ip::tcp::socket&>> tls_;
  std::string peer_;
};

}  // namespace postern::http
