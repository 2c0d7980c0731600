#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>
#include <vector>

namespace postern::crypto {

// The master keys. Immutable, so thread-safe.
//
// A sealed value is a storage format:
//
//   1 byte    the version, 1
//   4 bytes   the key's id: the start of SHA-256("postern key id" + key)
//   12 bytes  a random nonce
//   n bytes   the AES-256-GCM ciphertext, with the owner as associated data
//   16 bytes  the GCM tag
class Keyring {
 public:
  // Reads comma-separated keys, each 32 bytes in base64. The first seals.
  // White space around a key is ignored. An error never quotes a key.
  static absl::StatusOr<Keyring> Parse(std::string_view text);

  // A ring of one key, given as 32 raw bytes.
  static Keyring Of(const std::string& key);

  // A new key, as Parse reads it.
  static std::string GenerateKey();

  // The keys' ids in hexadecimal, in order. They reveal nothing of the keys.
  std::vector<std::string> Ids() const;

  // Encrypts with AES-256-GCM. The result opens only for the same `owner`.
  std::string Seal(std::string_view plaintext, std::string_view owner) const;

  // FAILED_PRECONDITION if the key that sealed it is not in the ring, and
  // DATA_LOSS if it was changed or belongs to another owner.
  absl::StatusOr<std::string> Open(std::string_view sealed,
                                   std::string_view owner) const;

 private:
  struct Key {
    std::string id;
    std::string bytes;
  };

  Keyring() = default;

  std::vector<Key> keys_;  // Never empty.
};

}  // namespace postern::crypto
