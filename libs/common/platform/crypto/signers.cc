#include "libs/common/platform/crypto/signers.h"

#include <openssl/core_names.h>

#include "libs/common/platform/crypto/openssl.h"

namespace postern::crypto {
namespace {

// Copying this context saves each new key two look-ups of an algorithm by name.
const EVP_MAC_CTX* HmacPrototype() {
  static const EVP_MAC_CTX* const kPrototype = [] {
    const Owned<EVP_MAC> hmac(Require(EVP_MAC_fetch(nullptr, "HMAC", nullptr)),
                              EVP_MAC_free);
    EVP_MAC_CTX* context = Require(EVP_MAC_CTX_new(hmac.get()));
    std::string digest = "SHA256";
    const std::array parameters{OSSL_PARAM_construct_utf8_string(
                                    OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
                                OSSL_PARAM_construct_end()};
    Require(EVP_MAC_init(context, In(""), 0, parameters.data()));
    return context;
  }();
  return kPrototype;
}

}  // namespace

HmacSha256::HmacSha256(std::string_view key)
    : context_(Require(EVP_MAC_CTX_dup(HmacPrototype())), EVP_MAC_CTX_free) {
  Require(EVP_MAC_init(context_.get(), In(key), key.size(), nullptr));
}

HmacSha256::Digest HmacSha256::Sign(
    std::initializer_list<std::string_view> parts) {
  // A null key starts over with the last one.
  Require(EVP_MAC_init(context_.get(), nullptr, 0, nullptr));
  for (const std::string_view part : parts) {
    Require(EVP_MAC_update(context_.get(), In(part), part.size()));
  }
  Digest digest;
  size_t size = 0;
  Require(
      EVP_MAC_final(context_.get(), Out(digest.data()), &size, digest.size()));
  return digest;
}

Ed25519::Ed25519(std::string_view seed)
    : key_(Require(EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr,
                                                In(seed), seed.size())),
           EVP_PKEY_free) {}

std::string Ed25519::PublicKey() const {
  std::string key(32, '\0');
  size_t size = key.size();
  Require(EVP_PKEY_get_raw_public_key(key_.get(), Out(key.data()), &size));
  return key;
}

Ed25519::Signature Ed25519::Sign(std::string_view message) const {
  const Owned<EVP_MD_CTX> context(Require(EVP_MD_CTX_new()), EVP_MD_CTX_free);
  Require(EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr,
                             key_.get()) == 1);
  Signature signature;
  size_t size = signature.size();
  Require(EVP_DigestSign(context.get(), Out(signature.data()), &size,
                         In(message), message.size()) == 1);
  return signature;
}

bool Ed25519::Verify(std::string_view public_key, std::string_view message,
                     std::string_view signature) {
  const Owned<EVP_PKEY> key(
      EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, In(public_key),
                                  public_key.size()),
      EVP_PKEY_free);
  const Owned<EVP_MD_CTX> context(Require(EVP_MD_CTX_new()), EVP_MD_CTX_free);
  const bool valid =
      key != nullptr &&
      EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr,
                           key.get()) == 1 &&
      EVP_DigestVerify(context.get(), In(signature), signature.size(),
                       In(message), message.size()) == 1;
  ERR_clear_error();
  return valid;
}

}  // namespace postern::crypto
