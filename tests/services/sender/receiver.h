#pragma once

#include <openssl/ssl.h>

#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace postern::sender {

// A loopback address and a port on it. Port zero means any.
struct Binding {
  std::string address = "127.0.0.1";
  int port = 0;
};

// A loopback port that is ours, and that refuses connections until listened on.
class Port {
 public:
  explicit Port(const Binding& binding = {});
  Port(const Port&) = delete;
  ~Port();

  int socket() const { return socket_; }
  int number() const { return number_; }
  std::string Url(std::string_view origin = "http://127.0.0.1") const;

 private:
  int socket_;
  int number_ = 0;
};

// A self-signed certificate for `host`, in a temporary PEM file.
class Certificate {
 public:
  explicit Certificate(const std::string& host);
  Certificate(const Certificate&) = delete;
  ~Certificate();

  const std::string& path() const { return path_; }
  SSL_CTX* server() const { return server_; }

 private:
  std::string path_;
  SSL_CTX* server_;
};

struct Received {
  std::string header;  // From the request line to the blank line.
  std::string body;
};

// The receiver's end of a connection.
class Peer {
 public:
  Peer(int socket, const Certificate* certificate);
  Peer(const Peer&) = delete;
  ~Peer();

  // False once the other end has gone.
  bool Read(Received& request);
  bool Write(std::string_view bytes);

  void Close() const;

  // Requests so far on this connection.
  int requests() const { return requests_; }

 private:
  int socket_;
  BIO* stream_;
  int requests_ = 0;
};

// An HTTP server that writes raw bytes, so it can misbehave as real ones do. A
// handler that writes nothing leaves its request hanging.
class Receiver : public Port {
 public:
  using Handler = std::function<void(Peer&)>;

  explicit Receiver(Handler handler, const Certificate* certificate = nullptr,
                    const Binding& binding = {});
  ~Receiver();

  std::vector<Received> requests();
  int connections();

 private:
  void Serve(Peer& peer);

  const Handler handler_;
  std::mutex mutex_;
  std::vector<Received> requests_;
  std::list<Peer> peers_;
  std::vector<std::jthread> threads_;
  std::thread acceptor_;
};

// A whole response. Each of `headers` ends in CR LF.
std::string Http(int status, std::string_view body = "",
                 std::string_view headers = "");

// A handler that writes `bytes` for every request.
Receiver::Handler Says(std::string bytes);

}  // namespace postern::sender
