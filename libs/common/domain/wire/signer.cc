#include "libs/common/domain/wire/signer.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <span>

#include "libs/common/domain/wire/profile.h"
#include "libs/common/domain/wire/secrets.h"
#include "libs/common/platform/crypto/base64.h"
#include "libs/common/platform/status.h"

namespace postern::wire {
namespace {

using v1::Signature;

std::string Hex(std::span<const char> bytes) {
  return absl::BytesToHexString({bytes.data(), bytes.size()});
}

std::string Base64(std::span<const char> bytes) {
  return crypto::EncodeBase64({bytes.data(), bytes.size()});
}

bool Overlapping(const internal::v1::EndpointSecrets& secrets, absl::Time now) {
  const auto& end = secrets.previous_expires_at();
  return secrets.has_previous() && now < absl::FromUnixSeconds(end.seconds()) +
                                             absl::Nanoseconds(end.nanos());
}

}  // namespace

Signer::Signer(const v1::WireProfile& profile,
               const internal::v1::EndpointSecrets& secrets, absl::Time now)
    : standard_header_(StandardHeader(profile, "signature")) {
  for (const Signature& signature : profile.signatures()) {
    if (signature.scheme() == Signature::TIMESTAMPED_HMAC) {
      timestamped_headers_.push_back(signature.header());
    } else if (signature.scheme() == Signature::BODY_HMAC) {
      body_headers_.push_back(signature.header());
    }
  }
  AddKeys(profile, secrets.current());
  if (Overlapping(secrets, now)) AddKeys(profile, secrets.previous());
}

void Signer::AddKeys(const v1::WireProfile& profile,
                     const internal::v1::SigningKeys& keys) {
  if (UsesScheme(profile, Signature::STANDARD_V1)) {
    // A previous secret may date from a profile without this scheme.
    if (const auto key = StandardKey(keys.secret()); key.ok()) {
      standard_keys_.emplace_back(*key);
    }
  }
  if (UsesScheme(profile, Signature::STANDARD_V1A)) {
    ed25519_keys_.emplace_back(keys.ed25519_seed());
  }
  if (!timestamped_headers_.empty() || !body_headers_.empty()) {
    text_keys_.emplace_back(keys.secret());
  }
}

void Signer::Sign(const Message& message, std::vector<std::string>& headers) {
  if (!standard_keys_.empty() || !ed25519_keys_.empty()) {
    headers.push_back(Standard(message));
  }
  for (const std::string& header : timestamped_headers_) {
    headers.push_back(Timestamped(header, message));
  }
  for (const std::string& header : body_headers_) {
    headers.push_back(BodyOnly(header, message));
  }
}

std::string Signer::Standard(const Message& message) {
  const auto& [id, timestamp, body] = message;
  std::string line;
  line.reserve(standard_header_.size() + 64);  // Room for one v1 signature.
  line.append(standard_header_).append(":");
  for (crypto::HmacSha256& key : standard_keys_) {
    line.append(" v1,").append(
        Base64(key.Sign({id, ".", timestamp, ".", body})));
  }
  for (const crypto::Ed25519& key : ed25519_keys_) {
    // Ed25519 reads a message twice, so it takes it in one piece.
    line.append(" v1a,").append(
        Base64(key.Sign(fmt::format("{}.{}.{}", id, timestamp, body))));
  }
  return line;
}

std::string Signer::Timestamped(std::string_view header,
                                const Message& message) {
  std::string line = fmt::format("{}: t={}", header, message.timestamp);
  for (crypto::HmacSha256& key : text_keys_) {
    line.append(",v1=").append(
        Hex(key.Sign({message.timestamp, ".", message.body})));
  }
  return line;
}

std::string Signer::BodyOnly(std::string_view header, const Message& message) {
  // There is room for one signature, and the old key is the one that the
  // receiver is sure to hold.
  return fmt::format("{}: sha256={}", header,
                     Hex(text_keys_.back().Sign({message.body})));
}

}  // namespace postern::wire
