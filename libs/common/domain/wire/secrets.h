#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/crypto/keyring.h"
#include "postern/internal/v1/secrets.pb.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::wire {

// Takes the keys that a user brought, and generates whichever is empty. White
// space around them is dropped. `signing_key` holds the 32-byte seed, alone or
// followed by its public key. An error names the field and never quotes it.
absl::StatusOr<internal::v1::SigningKeys> MakeSigningKeys(
    std::string_view secret, std::string_view signing_key);

// The `signing_key` that MakeSigningKeys would take to make `keys` again.
std::string SigningKeyText(const internal::v1::SigningKeys& keys);

// The HMAC key that STANDARD_V1 takes from a secret: the base64 after `whsec_`,
// decoded. The other HMAC schemes use the secret's text as it is.
absl::StatusOr<std::string> StandardKey(std::string_view secret);

// The `whpk_` key that verifies `keys`, or empty if `profile` does not use it.
std::string PublicKeyFor(const v1::WireProfile& profile,
                         const internal::v1::SigningKeys& keys);

// The result opens only for the same endpoint. Errors are Keyring::Open's.
std::string SealSecrets(const crypto::Keyring& keyring, EndpointId endpoint,
                        const internal::v1::EndpointSecrets& secrets);
absl::StatusOr<internal::v1::EndpointSecrets> OpenSecrets(
    const crypto::Keyring& keyring, EndpointId endpoint,
    std::string_view sealed);

}  // namespace postern::wire
