#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>
#include <openssl/types.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

// Certificates and keys that users bring. No error quotes them.

namespace postern::crypto {

// One or more certificates.
class Certificates {
 public:
  // Refuses a text that also has a private key, which would not stay secret.
  static absl::StatusOr<Certificates> Parse(std::string_view pem);

  // When the first of them to end does.
  absl::Time ExpiresAt() const;

  const std::vector<std::shared_ptr<X509>>& all() const { return all_; }

 private:
  std::vector<std::shared_ptr<X509>> all_;
};

class PrivateKey {
 public:
  static absl::StatusOr<PrivateKey> Parse(std::string_view pem);

  // Whether it is the key of the first certificate.
  bool BelongsTo(const Certificates& certificates) const;

  // Whether it signs within a few milliseconds.
  bool IsQuick() const;

  // RS256 or ES256, or empty if the key suits neither or is not quick.
  std::string_view JwsAlgorithm() const;

  // A signature by that algorithm, which must not be empty.
  std::string SignJws(std::string_view message) const;

  EVP_PKEY* get() const { return key_.get(); }

 private:
  std::shared_ptr<EVP_PKEY> key_;
};

}  // namespace postern::crypto
