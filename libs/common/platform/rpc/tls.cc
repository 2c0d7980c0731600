#include "libs/common/platform/rpc/tls.h"

#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <unistd.h>

#include <system_error>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::rpc {
namespace {

namespace gx = grpc::experimental;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

constexpr unsigned kRereadSeconds = 5;

// The path is quoted only once it is known to be one: a key that was pasted in
// its place must not reach the log.
absl::Status Refuse(const PemFile& file, std::string_view fault) {
  ERR_clear_error();
  if (access(file.path.c_str(), R_OK) != 0) {
    return Invalid("{}: must be the path of a file that can be read ({})",
                   file.origin, std::generic_category().message(errno));
  }
  return Invalid("{}: {} {}", file.origin, Printable(file.path), fault);
}

absl::Status LoadIdentity(const Tls& tls, SSL& connection) {
  // The default would stop to ask the terminal for a pass phrase.
  SSL_set_default_passwd_cb(&connection,
                            [](char*, int, int, void*) { return 0; });
  // The key is loaded first, so that a key that belongs to another certificate
  // is reported as a mismatch and not as a bad file.
  if (SSL_use_PrivateKey_file(&connection, tls.key.path.c_str(),
                              SSL_FILETYPE_PEM) != 1)
    return Refuse(tls.key, "holds no unencrypted private key in PEM");
  if (SSL_use_certificate_chain_file(&connection, tls.cert.path.c_str()) != 1)
    return Refuse(tls.cert, "holds no usable certificate in PEM");
  if (SSL_check_private_key(&connection) != 1)
    return Refuse(tls.key,
                  fmt::format("is not the key of {}", tls.cert.origin));
  return absl::OkStatus();
}

absl::Status LoadAuthorities(const PemFile& file, SSL& connection) {
  const Owned<X509_STORE> store(X509_STORE_new(), X509_STORE_free);
  if (X509_STORE_load_file(store.get(), file.path.c_str()) != 1)
    return Refuse(file, "holds no certificate in PEM");
  SSL_set1_verify_cert_store(&connection, store.get());
  return absl::OkStatus();
}

std::shared_ptr<gx::CertificateProviderInterface> Watch(const Tls& tls) {
  return std::make_shared<gx::FileWatcherCertificateProvider>(
      tls.key.path, tls.cert.path, tls.authorities.path, kRereadSeconds);
}

}  // namespace

Tls ListenerTls(const settings::Settings& settings) {
  return {{"tls_cert", settings.tls_cert},
          {"tls_key", settings.tls_key},
          {"tls_client_ca", settings.tls_client_ca}};
}

Tls DispatcherClientTls(const settings::Settings& settings) {
  Tls tls = ListenerTls(settings);
  tls.authorities = {"dispatcher_ca", settings.dispatcher_ca};
  tls.server_name = settings.dispatcher_name;
  return tls;
}

absl::Status LoadTls(const Tls& tls, SSL& connection) {
  if (!tls.cert.path.empty()) RETURN_IF_ERROR(LoadIdentity(tls, connection));
  if (tls.authorities.path.empty()) return absl::OkStatus();
  return LoadAuthorities(tls.authorities, connection);
}

absl::Status CheckTls(const Tls& tls) {
  if (tls.cert.path.empty() && tls.authorities.path.empty())
    return absl::OkStatus();
  const Owned<SSL_CTX> context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  const Owned<SSL> connection(SSL_new(context.get()), SSL_free);
  if (connection == nullptr) return absl::InternalError("OpenSSL cannot start");
  return LoadTls(tls, *connection);
}

std::shared_ptr<grpc::ServerCredentials> ServerCredentials(const Tls& tls) {
  if (tls.cert.path.empty()) return grpc::InsecureServerCredentials();
  gx::TlsServerCredentialsOptions options(Watch(tls));
  options.watch_identity_key_cert_pairs();
  if (!tls.authorities.path.empty()) {
    options.watch_root_certs();
    options.set_cert_request_type(
        GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return gx::TlsServerCredentials(options);
}

std::shared_ptr<grpc::ChannelCredentials> ChannelCredentials(const Tls& tls) {
  if (tls.authorities.path.empty()) return grpc::InsecureChannelCredentials();
  gx::TlsChannelCredentialsOptions options;
  options.set_certificate_provider(Watch(tls));
  options.watch_root_certs();
  if (!tls.cert.path.empty()) options.watch_identity_key_cert_pairs();
  return gx::TlsCredentials(options);
}

}  // namespace postern::rpc
