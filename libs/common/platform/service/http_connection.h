#pragma once

#include <httplib.h>
#include <openssl/ssl.h>

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace postern::service {

// One accepted connection, for one request.
//
// httplib drops a header whose value is empty, and decodes %-escapes in the
// others. Either would change whom `postern-tenant` names. So this stands in
// for the library's own stream, and keeps the `postern-` headers as they were
// sent.
class HttpConnection final : public httplib::Stream {
 public:
  // It closes `socket`, whose timeouts bound its reads and writes. `tls` is
  // null for plain HTTP.
  HttpConnection(int socket, SSL_CTX* tls);
  ~HttpConnection() override;

  // Shakes hands, and waits for a request for as long as `patient` says to.
  bool Accept(const std::function<bool()>& patient);

  // Call it once the library has read the request's headers.
  void RestoreHeaders(httplib::Request& request) const;

  bool is_readable() const override { return true; }
  // False once the client has closed its end.
  bool is_writable() const override;
  ssize_t read(char* data, size_t size) override;
  ssize_t write(const char* data, size_t size) override;
  void get_remote_ip_and_port(std::string& ip, int& port) const override;
  void get_local_ip_and_port(std::string& ip, int& port) const override;
  socket_t socket() const override { return socket_; }

 private:
  void WatchHead(std::string_view bytes);

  const int socket_;
  const std::unique_ptr<SSL, decltype(&SSL_free)> tls_;

  // The library reads a request's head one byte at a time.
  std::array<char, 4'096> buffer_{};
  std::string_view unread_;

  bool in_head_ = true;
  std::string line_;
  httplib::Headers kept_;
};

}  // namespace postern::service
