#include "libs/common/domain/wire/secrets.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>

#include "libs/common/domain/wire/profile.h"
#include "libs/common/platform/crypto/base64.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/crypto/signers.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::wire {
namespace {

constexpr size_t kNewKeyBytes = 32;
constexpr size_t kMinKeyBytes = 16;
constexpr size_t kMaxSecretBytes = 1024;

// No protobuf message begins with this byte. The first release therefore cannot
// read the secrets of an endpoint that needs a feature, and its deliveries
// wait.
constexpr std::string_view kNeedsFeatures = "\x07";

std::optional<std::string> DecodeAfter(std::string_view prefix,
                                       std::string_view text) {
  if (!text.starts_with(prefix)) return std::nullopt;
  return crypto::DecodeBase64(text.substr(prefix.size()));
}

absl::StatusOr<std::string> MakeSecret(std::string_view brought) {
  if (brought.empty())
    return "whsec_" + crypto::EncodeBase64(crypto::RandomBytes(kNewKeyBytes));
  RETURN_IF_ERROR(CheckText("secret", brought, kMaxSecretBytes));
  if (std::ranges::any_of(brought, absl::ascii_iscntrl)) {
    return Invalid("secret: contains a line break or other control character");
  }
  return std::string(brought);
}

absl::StatusOr<std::string> MakeSeed(std::string_view brought) {
  if (brought.empty()) return crypto::RandomBytes(crypto::Ed25519::kSeedBytes);
  if (brought.starts_with("whpk_")) {
    return Invalid("signing_key: is a public key; give the whsk_ one");
  }
  const std::string key = DecodeAfter("whsk_", brought).value_or("");
  if (key.size() != crypto::Ed25519::kSeedBytes &&
      key.size() != 2 * crypto::Ed25519::kSeedBytes) {
    return Invalid("signing_key: must be whsk_ and 32 or 64 bytes in base64");
  }
  std::string seed = key.substr(0, crypto::Ed25519::kSeedBytes);
  if (key != seed && key != seed + crypto::Ed25519(seed).PublicKey()) {
    return Invalid("signing_key: its second half is not its public key");
  }
  return seed;
}

}  // namespace

absl::StatusOr<internal::v1::SigningKeys> MakeSigningKeys(
    std::string_view secret, std::string_view signing_key) {
  internal::v1::SigningKeys keys;
  ASSIGN_OR_RETURN(*keys.mutable_secret(), MakeSecret(Trim(secret)));
  ASSIGN_OR_RETURN(*keys.mutable_ed25519_seed(), MakeSeed(Trim(signing_key)));
  return keys;
}

std::string SigningKeyText(const internal::v1::SigningKeys& keys) {
  return "whsk_" + crypto::EncodeBase64(keys.ed25519_seed());
}

absl::StatusOr<std::string> StandardKey(std::string_view secret) {
  // Without the prefix there is no telling whether the receiver decodes it.
  std::string key = DecodeAfter("whsec_", secret).value_or("");
  if (key.size() < kMinKeyBytes) {
    return Invalid(
        "secret: STANDARD_V1 needs whsec_ and {} or more bytes in base64; "
        "other text suits only TIMESTAMPED_HMAC and BODY_HMAC",
        kMinKeyBytes);
  }
  return key;
}

std::string PublicKeyFor(const v1::WireProfile& profile,
                         const internal::v1::SigningKeys& keys) {
  if (!UsesScheme(profile, v1::Signature::STANDARD_V1A)) return "";
  return "whpk_" +
         crypto::EncodeBase64(crypto::Ed25519(keys.ed25519_seed()).PublicKey());
}

std::string SealSecrets(const crypto::Keyring& keyring, EndpointId endpoint,
                        const internal::v1::EndpointSecrets& secrets) {
  std::string plaintext(secrets.features().empty() ? "" : kNeedsFeatures);
  secrets.AppendToString(&plaintext);
  return keyring.Seal(plaintext, FormatId(kEndpointPrefix, endpoint));
}

absl::StatusOr<internal::v1::EndpointSecrets> OpenSecrets(
    const crypto::Keyring& keyring, EndpointId endpoint,
    std::string_view sealed) {
  const std::string owner = FormatId(kEndpointPrefix, endpoint);
  ASSIGN_OR_RETURN(std::string plaintext,
                   Annotate(owner, keyring.Open(sealed, owner)));
  if (plaintext.starts_with(kNeedsFeatures)) plaintext.erase(0, 1);
  internal::v1::EndpointSecrets secrets;
  if (!secrets.ParseFromString(plaintext)) {
    return absl::DataLossError(owner + ": the sealed value holds no secrets");
  }
  return secrets;
}

}  // namespace postern::wire
