#include "tests/services/sender/receiver.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <openssl/pem.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <utility>

namespace postern::sender {

Port::Port(const Binding& binding)
    : socket_(::socket(AF_INET, SOCK_STREAM, 0)) {
  sockaddr_in address{.sin_family = AF_INET,
                      .sin_port = htons(binding.port),
                      .sin_addr = {inet_addr(binding.address.c_str())}};
  socklen_t size = sizeof address;
  if (bind(socket_, reinterpret_cast<sockaddr*>(&address), size) != 0)
    throw std::runtime_error("cannot bind a loopback port");
  getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size);
  number_ = ntohs(address.sin_port);
}

Port::~Port() { close(socket_); }

std::string Port::Url(std::string_view origin) const {
  return fmt::format("{}:{}/hook", origin, number_);
}

Certificate::Certificate(const std::string& host)
    : path_(testing::TempDir() + "postern-ca-XXXXXX"),
      server_(SSL_CTX_new(TLS_server_method())) {
  EVP_PKEY* key = EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256");
  X509* certificate = X509_new();
  X509_NAME* name = X509_get_subject_name(certificate);
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                             reinterpret_cast<const uint8_t*>(host.c_str()), -1,
                             -1, 0);
  X509_set_issuer_name(certificate, name);
  X509_gmtime_adj(X509_getm_notBefore(certificate), -3600);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 3600);
  X509_set_pubkey(certificate, key);
  X509_sign(certificate, key, EVP_sha256());
  SSL_CTX_use_certificate(server_, certificate);
  SSL_CTX_use_PrivateKey(server_, key);

  FILE* file = fdopen(mkstemp(path_.data()), "w");
  PEM_write_X509(file, certificate);
  std::fclose(file);
  X509_free(certificate);
  EVP_PKEY_free(key);
}

Certificate::~Certificate() {
  SSL_CTX_free(server_);
  unlink(path_.c_str());
}

Peer::Peer(int socket, const Certificate* certificate)
    : socket_(socket), stream_(BIO_new_socket(socket, BIO_CLOSE)) {
  if (certificate != nullptr)
    stream_ = BIO_push(BIO_new_ssl(certificate->server(), 0), stream_);
  stream_ = BIO_push(BIO_new(BIO_f_buffer()), stream_);
}

Peer::~Peer() { BIO_free_all(stream_); }

bool Peer::Read(Received& request) {
  request = {};
  std::array<char, 1024> line{};
  while (!request.header.ends_with("\r\n\r\n")) {
    if (BIO_gets(stream_, line.data(), line.size()) <= 0) return false;
    request.header += line.data();
  }
  constexpr std::string_view kLength = "Content-Length:";
  if (const size_t at = request.header.find(kLength); at != std::string::npos)
    request.body.resize(std::stoul(request.header.substr(at + kLength.size())));
  for (size_t filled = 0, count = 0; filled < request.body.size();
       filled += count) {
    if (BIO_read_ex(stream_, &request.body[filled],
                    request.body.size() - filled, &count) != 1) {
      return false;
    }
  }
  ++requests_;
  return true;
}

bool Peer::Write(std::string_view bytes) {
  const auto size = static_cast<int>(bytes.size());
  return BIO_write(stream_, bytes.data(), size) == size &&
         BIO_flush(stream_) == 1;
}

void Peer::Close() const { shutdown(socket_, SHUT_RDWR); }

Receiver::Receiver(Handler handler, const Certificate* certificate,
                   const Binding& binding)
    : Port(binding), handler_(std::move(handler)) {
  listen(socket(), SOMAXCONN);
  acceptor_ = std::thread([this, certificate] {
    for (int peer = 0; (peer = accept(socket(), nullptr, nullptr)) >= 0;) {
      const std::lock_guard lock(mutex_);
      threads_.emplace_back(&Receiver::Serve, this,
                            std::ref(peers_.emplace_back(peer, certificate)));
    }
  });
}

Receiver::~Receiver() {
  shutdown(socket(), SHUT_RDWR);
  acceptor_.join();
  for (const Peer& peer : peers_) peer.Close();
}

void Receiver::Serve(Peer& peer) {
  for (Received request; peer.Read(request); handler_(peer)) {
    const std::lock_guard lock(mutex_);
    requests_.push_back(request);
  }
}

std::vector<Received> Receiver::requests() {
  const std::lock_guard lock(mutex_);
  return requests_;
}

int Receiver::connections() {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(peers_.size());
}

std::string Http(int status, std::string_view body, std::string_view headers) {
  return fmt::format("HTTP/1.1 {} Status\r\n{}Content-Length: {}\r\n\r\n{}",
                     status, headers, body.size(), body);
}

Receiver::Handler Says(std::string bytes) {
  return [bytes = std::move(bytes)](Peer& peer) { peer.Write(bytes); };
}

}  // namespace postern::sender
