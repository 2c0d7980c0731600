#pragma once

#include <absl/time/time.h>

#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/crypto/signers.h"
#include "postern/internal/v1/secrets.pb.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::wire {

// Writes an endpoint's signature headers with the keys in force at `now`. It
// prepares only the keys that the profile uses. Not thread-safe.
class Signer {
 public:
  // The arguments must have passed CheckWireProfile. They are not kept.
  Signer(const v1::WireProfile& profile,
         const internal::v1::EndpointSecrets& secrets, absl::Time now);

  struct Message {
    std::string_view id;
    std::string_view timestamp;
    std::string_view body;
  };

  // Adds a "name: value" line to `headers` for each signature header.
  void Sign(const Message& message, std::vector<std::string>& headers);

 private:
  void AddKeys(const v1::WireProfile& profile,
               const internal::v1::SigningKeys& keys);

  std::string Standard(const Message& message);
  std::string Timestamped(std::string_view header, const Message& message);
  std::string BodyOnly(std::string_view header, const Message& message);

  std::string standard_header_;
  std::vector<std::string> timestamped_headers_;
  std::vector<std::string> body_headers_;

  // Each holds the current key and then, during an overlap, the previous one.
  std::vector<crypto::HmacSha256> standard_keys_;
  std::vector<crypto::Ed25519> ed25519_keys_;
  std::vector<crypto::HmacSha256> text_keys_;
};

}  // namespace postern::wire
