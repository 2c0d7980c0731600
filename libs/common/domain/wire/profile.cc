#include "libs/common/domain/wire/profile.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <map>

#include "libs/common/domain/wire/secrets.h"
#include "libs/common/platform/crypto/signers.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::wire {
namespace {

using v1::Signature;
using Headers = google::protobuf::Map<std::string, std::string>;

constexpr int kMaxSignatures = 4;
constexpr size_t kMaxNameBytes = 128;
constexpr size_t kMaxHeaders = 20;
constexpr size_t kMaxHeadersBytes = 4096;

// These frame or route a request, or are always Postern's to write.
constexpr auto kReserved = std::to_array<std::string_view>(
    {"connection", "content-encoding", "content-length", "expect", "host",
     "http2-settings", "keep-alive", "proxy-authorization", "proxy-connection",
     "te", "traceparent", "trailer", "transfer-encoding", "upgrade"});

// Postern writes these unless a custom header does.
constexpr std::array kReplaceable = {"content-type", "user-agent"};

// RFC 9110, section 5.6.2.
bool IsTokenCharacter(char c) {
  return absl::ascii_isalnum(c) ||
         std::string_view("!#$%&'*+-.^_`|~").find(c) != std::string_view::npos;
}

absl::Status CheckToken(std::string_view field, std::string_view name) {
  if (name.empty()) return Invalid("{}: a header name is required", field);
  const auto* bad = std::ranges::find_if_not(name, IsTokenCharacter);
  if (bad != name.end()) {
    // The rest of the name is not quoted, since it may be a secret value that
    // was typed there by mistake.
    return Invalid("{}: a header name cannot have \"{}\" after \"{}\"", field,
                   Printable({bad, 1}), Printable({name.begin(), bad}));
  }
  if (name.size() > kMaxNameBytes) {
    return Invalid("{}: a header name is {} bytes, over the limit of {}", field,
                   name.size(), kMaxNameBytes);
  }
  return absl::OkStatus();
}

// Who writes each header of a request, so that no two write the same one.
class HeaderNames {
 public:
  absl::Status Claim(std::string_view field, std::string_view name) {
    RETURN_IF_ERROR(CheckToken(field, name));
    const std::string lower = absl::AsciiStrToLower(ToAbsl(name));
    if (std::ranges::count(kReserved, lower) > 0) {
      return Invalid("{}: \"{}\" is reserved", field, name);
    }
    const auto [held, added] = writers_.try_emplace(lower, field);
    if (added) return absl::OkStatus();
    if (held->second.empty())
      return Invalid("{}: \"{}\" is reserved", field, name);
    return Invalid("{}: \"{}\" is already named in {}", field, name,
                   held->second);
  }

  // Keeps a name from later claims.
  void Reserve(std::string_view name) {
    writers_.try_emplace(absl::AsciiStrToLower(ToAbsl(name)));
  }

  void Release(const std::string& lower) { writers_.erase(lower); }

 private:
  std::map<std::string, std::string> writers_;  // Empty if only reserved.
};

absl::Status CheckPrefix(std::string_view prefix) {
  constexpr std::string_view kField = "wire_profile.header_prefix";
  if (prefix.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(CheckToken(kField, prefix));
  if (prefix.ends_with('-') || prefix.ends_with('_')) return absl::OkStatus();
  return Invalid("{}: must end in - or _, as \"{}-\" does", kField, prefix);
}

absl::Status CheckSignatures(const v1::WireProfile& profile,
                             HeaderNames& names) {
  const auto& signatures = profile.signatures();
  if (signatures.size() > kMaxSignatures) {
    return Invalid("wire_profile.signatures: has {}, over the limit of {}",
                   signatures.size(), kMaxSignatures);
  }
  for (int i = 0; i < signatures.size(); ++i) {
    const std::string field = fmt::format("wire_profile.signatures[{}]", i);
    const Signature::Scheme scheme = signatures[i].scheme();
    if (scheme == Signature::TIMESTAMPED_HMAC ||
        scheme == Signature::BODY_HMAC) {
      RETURN_IF_ERROR(names.Claim(field + ".header", signatures[i].header()));
    } else if (scheme != Signature::STANDARD_V1 &&
               scheme != Signature::STANDARD_V1A) {
      return Invalid(
          "{}.scheme: must be STANDARD_V1, STANDARD_V1A, TIMESTAMPED_HMAC or "
          "BODY_HMAC",
          field);
    } else if (!signatures[i].header().empty()) {
      return Invalid(
          "{}.header: must be empty for {}; set header_prefix instead", field,
          Signature::Scheme_Name(scheme));
    } else if (std::ranges::count(signatures, scheme, &Signature::scheme) > 1) {
      return Invalid("{}.scheme: {} is listed twice", field,
                     Signature::Scheme_Name(scheme));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckProfile(const v1::WireProfile& profile, HeaderNames& names) {
  RETURN_IF_ERROR(CheckPrefix(profile.header_prefix()));
  names.Reserve(StandardHeader(profile, "id"));
  names.Reserve(StandardHeader(profile, "timestamp"));
  if (UsesScheme(profile, Signature::STANDARD_V1) ||
      UsesScheme(profile, Signature::STANDARD_V1A)) {
    names.Reserve(StandardHeader(profile, "signature"));
  }
  RETURN_IF_ERROR(CheckSignatures(profile, names));

  const auto claim = [&](std::string_view field, std::string_view name) {
    return name.empty() ? absl::OkStatus() : names.Claim(field, name);
  };
  RETURN_IF_ERROR(claim("wire_profile.type_header", profile.type_header()));
  RETURN_IF_ERROR(
      claim("wire_profile.event_id_header", profile.event_id_header()));
  return claim("wire_profile.idempotency_key_header",
               profile.idempotency_key_header());
}

absl::Status CheckCustomHeaders(const Headers& headers, HeaderNames& names) {
  if (headers.size() > kMaxHeaders) {
    return Invalid("headers: has {}, over the limit of {}", headers.size(),
                   kMaxHeaders);
  }
  size_t bytes = 0;
  for (const auto& [name, value] : headers) bytes += name.size() + value.size();
  if (bytes > kMaxHeadersBytes) {
    return Invalid("headers: are {} bytes, over the limit of {}", bytes,
                   kMaxHeadersBytes);
  }
  const auto is_control = [](char c) {
    return absl::ascii_iscntrl(c) && c != '\t';
  };
  for (const auto& [name, value] : headers) {
    RETURN_IF_ERROR(names.Claim("headers", name));
    if (std::ranges::any_of(value, is_control)) {
      return Invalid(
          "headers: the value of \"{}\" contains a line break or other control "
          "character",
          name);
    }
    if (Trim(value).empty()) {
      return Invalid("headers: the value of \"{}\" is empty", name);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckKeys(const v1::WireProfile& profile,
                       const internal::v1::SigningKeys& keys) {
  if (keys.secret().empty()) return Invalid("secret: is required");
  if (UsesScheme(profile, Signature::STANDARD_V1)) {
    RETURN_IF_ERROR(StandardKey(keys.secret()).status());
  }
  if (UsesScheme(profile, Signature::STANDARD_V1A) &&
      keys.ed25519_seed().size() != crypto::Ed25519::kSeedBytes) {
    return Invalid("signing_key: is required for STANDARD_V1A");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckWireProfile(const v1::WireProfile& profile,
                              const internal::v1::EndpointSecrets& secrets) {
  HeaderNames names;
  for (const char* name : kReplaceable) names.Reserve(name);
  RETURN_IF_ERROR(CheckProfile(profile, names));

  for (const char* name : kReplaceable) names.Release(name);
  // A custom header may not pose as a standard header, even one that this
  // profile does not send.
  names.Reserve(StandardHeader(profile, "signature"));
  for (const char* part : {"id", "timestamp", "signature"}) {
    names.Reserve(StandardHeader({}, part));
  }
  RETURN_IF_ERROR(CheckCustomHeaders(secrets.headers(), names));
  return CheckKeys(profile, secrets.current());
}

bool UsesScheme(const v1::WireProfile& profile, Signature::Scheme scheme) {
  if (profile.signatures().empty()) return scheme == Signature::STANDARD_V1;
  return std::ranges::count(profile.signatures(), scheme, &Signature::scheme) >
         0;
}

std::string StandardHeader(const v1::WireProfile& profile,
                           std::string_view part) {
  std::string name =
      profile.header_prefix().empty() ? "webhook-" : profile.header_prefix();
  name += part;
  return name;
}

}  // namespace postern::wire
