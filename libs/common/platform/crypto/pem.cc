#include "libs/common/platform/crypto/pem.h"

#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "libs/common/platform/crypto/openssl.h"
#include "libs/common/platform/status.h"

namespace postern::crypto {
namespace {

constexpr int kCoordinateBytes = 32;

Owned<BIO> Reader(std::string_view text) {
  return {Require(BIO_new_mem_buf(text.empty() ? "" : text.data(),
                                  static_cast<int>(text.size()))),
          BIO_free_all};
}

// Without this, OpenSSL would ask at the terminal.
int NoPassphrase(char* /*buffer*/, int /*size*/, int /*writing*/,
                 void* /*context*/) {
  return -1;
}

// JWS has an ECDSA signature's two numbers side by side, and not in DER.
std::string JoinCoordinates(std::string_view der) {
  const unsigned char* next = In(der);
  const Owned<ECDSA_SIG> parsed(
      Require(d2i_ECDSA_SIG(nullptr, &next, std::ssize(der))), ECDSA_SIG_free);
  std::string joined(size_t{2} * kCoordinateBytes, '\0');
  BN_bn2binpad(ECDSA_SIG_get0_r(parsed.get()), Out(joined.data()),
               kCoordinateBytes);
  BN_bn2binpad(ECDSA_SIG_get0_s(parsed.get()), Out(&joined[kCoordinateBytes]),
               kCoordinateBytes);
  return joined;
}

}  // namespace

absl::StatusOr<Certificates> Certificates::Parse(std::string_view pem) {
  if (pem.find("PRIVATE KEY") != std::string_view::npos)
    return Invalid("has a private key in it; give only the certificates here");
  Certificates parsed;
  const Owned<BIO> reader = Reader(pem);
  while (X509* next =
             PEM_read_bio_X509(reader.get(), nullptr, NoPassphrase, nullptr))
    parsed.all_.emplace_back(next, X509_free);
  const bool whole =
      ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  ERR_clear_error();
  if (parsed.all_.empty() || !whole)
    return Invalid(
        "is not PEM certificates, each from -----BEGIN CERTIFICATE----- on a "
        "line of its own");
  return parsed;
}

absl::Time Certificates::ExpiresAt() const {
  absl::Time first = absl::InfiniteFuture();
  for (const std::shared_ptr<X509>& certificate : all_) {
    std::tm end{};
    ASN1_TIME_to_tm(X509_get0_notAfter(certificate.get()), &end);
    first = std::min(first, absl::FromTM(end, absl::UTCTimeZone()));
  }
  return first;
}

absl::StatusOr<PrivateKey> PrivateKey::Parse(std::string_view pem) {
  PrivateKey parsed;
  parsed.key_.reset(PEM_read_bio_PrivateKey(Reader(pem).get(), nullptr,
                                            NoPassphrase, nullptr),
                    EVP_PKEY_free);
  ERR_clear_error();
  if (parsed.key_ != nullptr) return parsed;
  if (pem.find("ENCRYPTED") != std::string_view::npos)
    return Invalid("has a passphrase, which `openssl pkey` can take off");
  return Invalid("is not a private key in PEM");
}

bool PrivateKey::BelongsTo(const Certificates& certificates) const {
  const bool belongs =
      X509_check_private_key(certificates.all().front().get(), get()) == 1;
  ERR_clear_error();
  return belongs;
}

bool PrivateKey::IsQuick() const {
  const int bits = EVP_PKEY_get_bits(get());
  if (EVP_PKEY_is_a(get(), "EC") || EVP_PKEY_is_a(get(), "ED25519"))
    return bits <= 384;
  // This fails for any other kind of key, and for a large exponent.
  size_t exponent = 0;
  const bool small = EVP_PKEY_get_size_t_param(get(), "e", &exponent) == 1;
  ERR_clear_error();
  return small && bits <= 4'096;
}

std::string_view PrivateKey::JwsAlgorithm() const {
  if (EVP_PKEY_is_a(get(), "RSA"))
    return EVP_PKEY_get_bits(get()) >= 2'048 && IsQuick() ? "RS256" : "";
  std::array<char, 32> curve{};
  EVP_PKEY_get_group_name(get(), curve.data(), curve.size(), nullptr);
  ERR_clear_error();
  return std::string_view(curve.data()) == "prime256v1" ? "ES256" : "";
}

std::string PrivateKey::SignJws(std::string_view message) const {
  const Owned<EVP_MD_CTX> context(Require(EVP_MD_CTX_new()), EVP_MD_CTX_free);
  size_t size = EVP_PKEY_get_size(get());
  std::string signature(size, '\0');
  // A key that parses may still be unable to sign, and its server then says so.
  if (EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr,
                         get()) != 1 ||
      EVP_DigestSign(context.get(), Out(signature.data()), &size, In(message),
                     message.size()) != 1) {
    ERR_clear_error();
    return "";
  }
  signature.resize(size);
  return EVP_PKEY_is_a(get(), "RSA") ? signature : JoinCoordinates(signature);
}

}  // namespace postern::crypto
