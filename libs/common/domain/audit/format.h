#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/crypto/signers.h"
#include "postern/v1/audit_chain.pb.h"

// The bytes that are hashed and signed. docs/audit.md specifies them and golden
// vectors freeze them: a change here is a new version.

namespace postern::audit {

inline constexpr int kVersion = 1;
// Format 2 adds anchors, and changes nothing else.
inline constexpr int kAnchorVersion = 2;

inline constexpr std::string_view kEnvironmentScope = "environment";
inline constexpr std::string_view kPlatformScope = "platform";

// The scope of a tenant's chain or, without a tenant, of the environment's.
std::string ScopeOf(std::string_view tenant);
absl::Status CheckScope(std::string_view scope);

struct ChainId {
  std::string environment;
  std::string scope;

  static ChainId Of(const auto& message) {
    return {message.environment(), message.scope()};
  }

  auto operator<=>(const ChainId&) const = default;
};

// The `previous_hash` of a chain's first entry.
const std::string& NoHash();

// What a record's `hash` should be.
std::string HashOf(const v1::AuditRecord& record);

// The keys that checkpoints are trusted by, and perhaps one that signs.
class Keys {
 public:
  // Both may be empty. `public_keys` has commas between them. An error names
  // the setting and never quotes a key.
  static absl::StatusOr<Keys> Parse(std::string_view signing_key,
                                    std::string_view public_keys);

  // A new `signing_key`.
  static std::string Generate();

  // In base64.
  std::vector<std::string> PublicKeys() const;

  bool can_sign() const { return signer_.has_value(); }
  // Names the setting if it cannot.
  absl::Status CheckCanSign() const;

  // Fills in the version, the key's id and the signature.
  void Sign(v1::AuditCheckpoint& checkpoint) const;
  void Sign(v1::AuditAnchor& anchor) const;

  // Why it is not to be trusted, or empty if it is.
  std::string WhyUntrusted(const v1::AuditCheckpoint& checkpoint) const;
  std::string WhyUntrusted(const v1::AuditAnchor& anchor) const;

 private:
  void SignAs(std::string_view noun, int version, auto& statement) const;
  std::string WhyUntrustedAs(std::string_view noun,
                             const auto& statement) const;

  std::optional<crypto::Ed25519> signer_;
  std::map<std::string, std::string> trusted_;  // By id.
};

}  // namespace postern::audit
