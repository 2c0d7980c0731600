#include "libs/common/platform/http/tls_context.h"

#include <openssl/ssl.h>
#include <spdlog/spdlog.h>

#include "libs/common/platform/status.h"

namespace postern::http {
namespace {

// Runs in each handshake, so that a renewal takes effect at once.
int LoadFiles(SSL* connection, void* tls) {
  const absl::Status status =
      rpc::LoadTls(*static_cast<rpc::Tls*>(tls), *connection);
  if (!status.ok()) spdlog::error("{}", Message(status));
  return status.ok() ? 1 : 0;
}

}  // namespace

std::unique_ptr<boost::asio::ssl::context> NewTlsContext(rpc::Tls& tls) {
  if (tls.cert.path.empty()) return nullptr;
  auto owner = std::make_unique<boost::asio::ssl::context>(
      boost::asio::ssl::context::tls_server);
  SSL_CTX* context = owner->native_handle();
  SSL_CTX_set_cert_cb(context, LoadFiles, &tls);
  if (!tls.authorities.path.empty())
    SSL_CTX_set_verify(
        context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // A resumed session would outlive the authority that let it in.
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(context, 0);
  return owner;
}

}  // namespace postern::http
