#include "services/sender/brokers/amqp_socket.h"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <sys/socket.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <variant>

#include "libs/common/platform/crypto/pem.h"

namespace postern::sender {
namespace {

// Nothing can interrupt the library while it connects, so a shutdown may wait
// this long.
constexpr std::chrono::microseconds kLongestConnect = std::chrono::seconds(4);

constexpr int kReceiveBuffer = 64 << 10;

// rabbitmq-c would look the host up itself, so it is given an address. The name
// reaches TLS through this.
struct Handshake {
  Line& line;
  long verdict = X509_V_OK;
};

void OnHandshakeStep(const SSL* ssl, int step, int /*result*/) {
  auto* handshake =
      static_cast<Handshake*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl)));
  if (handshake == nullptr) return;
  handshake->verdict = SSL_get_verify_result(ssl);
  if (step != SSL_CB_HANDSHAKE_START) return;
  handshake->line.Watch(SSL_get_fd(ssl));
  const std::string& host = handshake->line.url().hosts.front().url.host;
  const char* name = guard::Address::Parse(host) ? nullptr : host.c_str();
  SSL_set_tlsext_host_name(const_cast<SSL*>(ssl), name);
}

bool SetTrust(SSL_CTX* context, const Line& line) {
  const std::string& own = line.connection().tls().ca_certificates();
  const std::string& bundle = line.egress().ca_bundle();
  if (own.empty()) {
    return (bundle.empty()
                ? SSL_CTX_set_default_verify_paths(context)
                : SSL_CTX_load_verify_file(context, bundle.c_str())) == 1;
  }
  const auto authorities = crypto::Certificates::Parse(own);
  if (!authorities.ok()) return false;
  X509_STORE* store = SSL_CTX_get_cert_store(context);
  X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
  return std::ranges::all_of(authorities->all(), [&](const auto& authority) {
    return X509_STORE_add_cert(store, authority.get()) == 1;
  });
}

bool SetIdentity(SSL_CTX* context, const v1::Tls& tls) {
  if (tls.client_certificate().empty()) return true;
  const auto chain = crypto::Certificates::Parse(tls.client_certificate());
  const auto key = crypto::PrivateKey::Parse(tls.client_key());
  if (!chain.ok() || !key.ok() ||
      SSL_CTX_use_certificate(context, chain->all().front().get()) != 1)
    return false;
  for (size_t i = 1; i < chain->all().size(); ++i)
    SSL_CTX_add1_chain_cert(context, chain->all()[i].get());
  return SSL_CTX_use_PrivateKey(context, key->get()) == 1;
}

bool SetUpTls(SSL_CTX* context, Handshake& handshake) {
  const Line& line = handshake.line;
  const std::string& host = line.url().hosts.front().url.host;
  X509_VERIFY_PARAM* checks = SSL_CTX_get0_param(context);
  SSL_CTX_set_app_data(context, &handshake);
  SSL_CTX_set_info_callback(context, OnHandshakeStep);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  const int named = guard::Address::Parse(host)
                        ? X509_VERIFY_PARAM_set1_ip_asc(checks, host.c_str())
                        : X509_VERIFY_PARAM_set1_host(checks, host.c_str(), 0);
  return named == 1 && SetTrust(context, line) &&
         SetIdentity(context, line.connection().tls());
}

// Returns the status of the last try.
int ConnectToAny(Line& line, amqp_socket_t* socket, const Route& route) {
  int status = AMQP_STATUS_TIMEOUT;
  for (const guard::Address& address : route.addresses) {
    if (status == AMQP_STATUS_OK || line.TimeIsUp()) break;
    const auto wait =
        std::min(kLongestConnect, std::chrono::ceil<std::chrono::microseconds>(
                                      line.deadline() - Clock::now()));
    timeval timeout{wait.count() / 1'000'000, wait.count() % 1'000'000};
    status =
        amqp_socket_open_noblock(socket, address.ToString().c_str(),
                                 line.url().hosts.front().url.port, &timeout);
    if (status != AMQP_STATUS_SOCKET_ERROR && status != AMQP_STATUS_TIMEOUT)
      break;
  }
  return status;
}

}  // namespace

std::optional<Outcome> OpenAmqpSocket(Line& line,
                                      amqp_connection_state_t state) {
  const guard::Destination& host = line.url().hosts.front();
  const std::variant<Route, Outcome> route = line.Find(host);
  if (const auto* failure = std::get_if<Outcome>(&route)) return *failure;
  const auto failure = [&](std::string_view cause) {
    ERR_clear_error();
    return Failure(Outcome::UNANSWERED,
                   fmt::format("rabbitmq: cannot connect to {}: {}",
                               host.url.HostAndPort(), cause));
  };

  amqp_socket_t* socket = line.url().tls() ? amqp_ssl_socket_new(state)
                                           : amqp_tcp_socket_new(state);
  if (socket == nullptr) return Failure(Outcome::RETURNED, "out of memory");
  Handshake handshake{line};
  SSL_CTX* context = nullptr;
  if (line.url().tls()) {
    amqp_ssl_socket_set_verify_hostname(socket, 0);
    context = static_cast<SSL_CTX*>(amqp_ssl_socket_get_context(socket));
    if (!SetUpTls(context, handshake))
      return failure("its TLS settings cannot be loaded");
  }
  const int status = ConnectToAny(line, socket, std::get<Route>(route));
  if (context != nullptr) SSL_CTX_set_app_data(context, nullptr);
  if (handshake.verdict != X509_V_OK)
    return failure(
        fmt::format("its certificate: {}",
                    X509_verify_cert_error_string(handshake.verdict)));
  if (status != AMQP_STATUS_OK) return failure(amqp_error_string2(status));
  line.Watch(amqp_get_sockfd(state));
  // A publisher receives little, and this bounds how fast a broker can flood
  // it.
  setsockopt(amqp_get_sockfd(state), SOL_SOCKET, SO_RCVBUF, &kReceiveBuffer,
             sizeof kReceiveBuffer);
  return std::nullopt;
}

}  // namespace postern::sender
