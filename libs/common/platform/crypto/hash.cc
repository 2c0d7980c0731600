#include "libs/common/platform/crypto/hash.h"

#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "libs/common/platform/crypto/openssl.h"

namespace postern::crypto {

std::string RandomBytes(size_t count) {
  std::string bytes(count, '\0');
  Require(RAND_bytes_ex(nullptr, Out(bytes.data()), count, 0) == 1);
  return bytes;
}

std::string Sha256(std::string_view data) {
  // Fetched once, because a fetch costs more than hashing a short text.
  static const EVP_MD* const kSha256 =
      Require(EVP_MD_fetch(nullptr, "SHA256", nullptr));
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  Require(EVP_Digest(data.data(), data.size(), Out(digest.data()), nullptr,
                     kSha256, nullptr));
  return digest;
}

bool SecretsEqual(std::string_view a, std::string_view b) {
  return a.size() == b.size() &&
         CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace postern::crypto
