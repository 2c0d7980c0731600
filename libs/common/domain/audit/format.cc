#include "libs/common/domain/audit/format.h"

#include <absl/strings/str_split.h>

#include <cstdint>

#include "libs/common/domain/tenant.h"
#include "libs/common/platform/crypto/base64.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::audit {
namespace {

constexpr std::string_view kTenantPrefix = "tenant:";

void Append(std::string& out, int64_t number) {
  for (int shift = 56; shift >= 0; shift -= 8)
    out += static_cast<char>(number >> shift);
}

void Append(std::string& out, std::string_view bytes) {
  Append(out, static_cast<int64_t>(bytes.size()));
  out += bytes;
}

std::string Frame(const auto&... fields) {
  std::string out;
  out.reserve(1'024);
  (Append(out, fields), ...);
  return out;
}

// The noun is part of the label, so that no checkpoint passes for an anchor.
std::string SignedBytes(std::string_view noun, const auto& s) {
  return Frame(fmt::format("postern.audit.{}", noun), s.version(),
               s.environment(), s.scope(), s.sequence(), s.hash(),
               s.signed_at(), s.key_id());
}

std::string KeyId(std::string_view public_key) {
  return ToHex(crypto::Sha256(public_key).substr(0, 8));
}

absl::StatusOr<std::string> ParseKey(std::string_view text) {
  std::string key = crypto::DecodeBase64(Trim(text)).value_or("");
  if (key.size() == crypto::Ed25519::kSeedBytes) return key;
  return Invalid(
      "a key is 32 bytes in base64, as `postern audit keygen` prints it");
}

}  // namespace

std::string ScopeOf(std::string_view tenant) {
  if (tenant.empty()) return std::string(kEnvironmentScope);
  return fmt::format("{}{}", kTenantPrefix, tenant);
}

absl::Status CheckScope(std::string_view scope) {
  if (scope == kEnvironmentScope || scope == kPlatformScope)
    return absl::OkStatus();
  if (scope.starts_with(kTenantPrefix) && scope != kTenantPrefix)
    return CheckText("scope", scope, kTenantPrefix.size() + kMaxTenantBytes);
  return Invalid(
      "scope: \"{}\" is not environment, platform, or tenant: and a tenant's "
      "id",
      Printable(scope));
}

const std::string& NoHash() {
  static const std::string kZeros(32, '\0');
  return kZeros;
}

std::string HashOf(const v1::AuditRecord& r) {
  return crypto::Sha256(
      Frame("postern.audit.entry", r.version(), r.environment(), r.scope(),
            r.sequence(), r.recorded_at(), r.occurred_at(), r.recorded_by(),
            r.idempotency_key(), r.actor(), r.action(), r.target(),
            r.actor_key(), r.target_key(), r.actor_label(), r.target_label(),
            r.ip(), r.context(), r.previous_hash()));
}

absl::StatusOr<Keys> Keys::Parse(std::string_view signing_key,
                                 std::string_view public_keys) {
  Keys keys;
  const auto trust = [&](const std::string& key) {
    keys.trusted_[KeyId(key)] = key;
  };
  if (!signing_key.empty()) {
    ASSIGN_OR_RETURN(const std::string seed,
                     Annotate("audit_signing_key", ParseKey(signing_key)));
    trust(keys.signer_.emplace(seed).PublicKey());
  }
  for (const absl::string_view text :
       absl::StrSplit(ToAbsl(public_keys), ',', absl::SkipWhitespace())) {
    ASSIGN_OR_RETURN(const std::string key,
                     Annotate("audit_public_keys", ParseKey(FromAbsl(text))));
    trust(key);
  }
  return keys;
}

std::string Keys::Generate() {
  return crypto::EncodeBase64(crypto::RandomBytes(crypto::Ed25519::kSeedBytes));
}

std::vector<std::string> Keys::PublicKeys() const {
  std::vector<std::string> keys;
  keys.reserve(trusted_.size());
  for (const auto& [id, key] : trusted_)
    keys.push_back(crypto::EncodeBase64(key));
  return keys;
}

absl::Status Keys::CheckCanSign() const {
  if (can_sign()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "audit_signing_key: is not set; `postern audit keygen` makes one");
}

void Keys::SignAs(std::string_view noun, int version, auto& statement) const {
  statement.set_version(version);
  statement.set_key_id(KeyId(signer_->PublicKey()));
  const crypto::Ed25519::Signature signature =
      signer_->Sign(SignedBytes(noun, statement));
  statement.set_signature(signature.data(), signature.size());
}

std::string Keys::WhyUntrustedAs(std::string_view noun,
                                 const auto& statement) const {
  const auto key = trusted_.find(statement.key_id());
  if (key == trusted_.end()) {
    return fmt::format("its {} names the key {}, which is not trusted", noun,
                       Printable(statement.key_id()));
  }
  if (crypto::Ed25519::Verify(key->second, SignedBytes(noun, statement),
                              statement.signature()))
    return "";
  return fmt::format("its {} does not match its signature", noun);
}

void Keys::Sign(v1::AuditCheckpoint& checkpoint) const {
  SignAs("checkpoint", kVersion, checkpoint);
}

void Keys::Sign(v1::AuditAnchor& anchor) const {
  SignAs("anchor", kAnchorVersion, anchor);
}

std::string Keys::WhyUntrusted(const v1::AuditCheckpoint& checkpoint) const {
  return WhyUntrustedAs("checkpoint", checkpoint);
}

std::string Keys::WhyUntrusted(const v1::AuditAnchor& anchor) const {
  return WhyUntrustedAs("anchor", anchor);
}

}  // namespace postern::audit
