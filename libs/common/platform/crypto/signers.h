#pragma once

#include <openssl/types.h>

#include <array>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

namespace postern::crypto {

// HMAC-SHA256 under one key, which is prepared once. Not thread-safe.
class HmacSha256 {
 public:
  using Digest = std::array<char, 32>;

  explicit HmacSha256(std::string_view key);

  // Signs the parts as one message, without joining them.
  Digest Sign(std::initializer_list<std::string_view> parts);

 private:
  std::unique_ptr<EVP_MAC_CTX, void (*)(EVP_MAC_CTX*)> context_;
};

// An Ed25519 private key. Immutable, so thread-safe.
class Ed25519 {
 public:
  static constexpr size_t kSeedBytes = 32;
  using Signature = std::array<char, 64>;

  // `seed` must have kSeedBytes.
  explicit Ed25519(std::string_view seed);

  // 32 raw bytes.
  std::string PublicKey() const;

  Signature Sign(std::string_view message) const;

  // False too if the key or the signature has the wrong length.
  static bool Verify(std::string_view public_key, std::string_view message,
                     std::string_view signature);

 private:
  std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> key_;
};

}  // namespace postern::crypto
