#include "libs/common/domain/kinds/connection.h"

#include <absl/time/clock.h>

#include <string>

#include "libs/common/domain/guard/broker_url.h"
#include "libs/common/domain/kinds/credentials.h"
#include "libs/common/domain/kinds/http/oauth2.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/crypto/pem.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::kinds {
namespace {

constexpr size_t kPemBytes = 16 << 10;
constexpr size_t kUsernameBytes = 1'024;

// This covers the credentials, of which a key is the largest.
constexpr size_t kBaseCost = 2 << 10;
// Signing an assertion takes one to five milliseconds.
constexpr size_t kAssertionCost = 200 << 10;

absl::StatusOr<crypto::Certificates> ParseCertificates(std::string_view field,
                                                       const std::string& pem) {
  RETURN_IF_ERROR(CheckText(field, pem, kPemBytes));
  return Annotate(field, crypto::Certificates::Parse(pem));
}

absl::Status CheckClientCertificate(const Draft& draft, bool key_is_new) {
  const std::string& pem = draft.endpoint.tls().client_certificate();
  if (pem.empty()) {
    if (key_is_new)
      return Invalid("tls.client_certificate: is required with its key");
    draft.secrets.mutable_credentials()->erase(std::string(kClientKey));
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const crypto::Certificates chain,
                   ParseCertificates("tls.client_certificate", pem));
  ASSIGN_OR_RETURN(const std::string key_pem,
                   RequireCredential(draft, kClientKey));
  ASSIGN_OR_RETURN(const crypto::PrivateKey key,
                   Annotate(kClientKey, crypto::PrivateKey::Parse(key_pem)));
  // Each handshake signs with it, on the thread that all requests share.
  if (!key.IsQuick())
    return Invalid(
        "{}: must be RSA of up to 4,096 bits, ECDSA of up to 384, or Ed25519",
        kClientKey);
  if (!key.BelongsTo(chain))
    return Invalid("{}: is not the key of the first certificate", kClientKey);
  // One that has ended since it was set must not stand in the way of other
  // changes.
  if (key_is_new && chain.ExpiresAt() <= absl::Now())
    return Invalid(
        "tls.client_certificate: expired on {}",
        absl::FormatTime("%Y-%m-%d", chain.ExpiresAt(), absl::UTCTimeZone()));
  return absl::OkStatus();
}

absl::Status CheckLogin(const Draft& draft) {
  v1::Login& login = *draft.endpoint.mutable_login();
  RETURN_IF_ERROR(TidyLine("login.username", *login.mutable_username(),
                           kUsernameBytes, true));
  if (!v1::Login::Mechanism_IsValid(login.mechanism()))
    return Invalid(
        "login.mechanism: is not PLAIN, SCRAM_SHA_256 or SCRAM_SHA_512");
  if (login.mechanism() == v1::Login::MECHANISM_UNSPECIFIED)
    login.set_mechanism(v1::Login::PLAIN);
  return RequireCredential(draft, kPassword).status();
}

}  // namespace

absl::Status ConfigureConnection(const Draft& draft, bool has_tls) {
  const v1::Endpoint& endpoint = draft.endpoint;
  const std::string& given_key = endpoint.tls().client_key();
  const bool key_is_new = !given_key.empty() &&
                          given_key != CredentialOf(draft.secrets, kClientKey);
  RETURN_IF_ERROR(KeepCredentials(draft));
  if (endpoint.has_login()) RETURN_IF_ERROR(CheckLogin(draft));
  if (!endpoint.has_tls()) return absl::OkStatus();

  if (!has_tls) return Invalid("tls: needs a URL that uses TLS");
  if (const std::string& pem = endpoint.tls().ca_certificates(); !pem.empty())
    RETURN_IF_ERROR(ParseCertificates("tls.ca_certificates", pem).status());
  return CheckClientCertificate(draft, key_is_new);
}

absl::Time CertificateExpiry(const v1::Endpoint& endpoint) {
  const std::string& pem = endpoint.tls().client_certificate();
  if (pem.empty()) return absl::InfiniteFuture();
  const auto chain = crypto::Certificates::Parse(pem);
  return chain.ok() ? chain->ExpiresAt() : absl::InfiniteFuture();
}

size_t ConnectionCost(const v1::Endpoint& endpoint) {
  if (!endpoint.has_tls() && !endpoint.has_oauth2() &&
      !guard::ProtocolOf(endpoint.url()))
    return 0;
  const bool asserts =
      endpoint.oauth2().method() == v1::OAuth2::PRIVATE_KEY_JWT;
  return kBaseCost + endpoint.tls().ByteSizeLong() +
         (asserts ? kAssertionCost : 0);
}

internal::v1::Connection ConnectionOf(EndpointId id,
                                      const Destination& destination) {
  v1::Endpoint whole = destination.endpoint;
  RevealCredentials(destination.secrets, whole);

  internal::v1::Connection connection;
  connection.set_endpoint_id(id);
  if (whole.has_tls()) *connection.mutable_tls() = whole.tls();
  if (whole.has_login()) *connection.mutable_login() = whole.login();
  connection.set_via(whole.rabbitmq().exchange() + whole.mail_from());
  connection.set_identity(crypto::Sha256(fmt::format(
      "{} {} {}{}", whole.internal(), whole.url(),
      connection.SerializeAsString(), whole.oauth2().SerializeAsString())));
  if (whole.has_oauth2())
    http::AddTokenRequest(whole, destination.now, connection);
  return connection;
}

}  // namespace postern::kinds
