#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "libs/common/domain/kinds/kind.h"
#include "postern/internal/v1/secrets.pb.h"
#include "postern/v1/endpoint.pb.h"

// A destination's credentials arrive in an endpoint's fields, and are kept in
// its secrets under the paths of those fields.

namespace postern::kinds {

inline constexpr std::string_view kClientSecret = "oauth2.client_secret";
inline constexpr std::string_view kPrivateKey = "oauth2.private_key";
inline constexpr std::string_view kClientKey = "tls.client_key";
inline constexpr std::string_view kSecretAccessKey = "aws.secret_access_key";
inline constexpr std::string_view kPassword = "login.password";

// Moves the credentials that a draft was given into its secrets. It drops those
// that were given for another destination, so that nobody can have them sent
// to a place of their own. Call it once the draft's URLs are in their final
// form.
absl::Status KeepCredentials(const Draft& draft);

// Whether a credential would be put to the same use for both, given the same
// URLs.
bool SameUseOfCredentials(const v1::Endpoint& a, const v1::Endpoint& b);

// Empty if there is none.
std::string CredentialOf(const internal::v1::EndpointSecrets& secrets,
                         std::string_view path);

// CredentialOf, or a refusal that names the field.
absl::StatusOr<std::string> RequireCredential(const Draft& draft,
                                              std::string_view path);

// Puts them back, for an export.
void RevealCredentials(const internal::v1::EndpointSecrets& secrets,
                       v1::Endpoint& endpoint);

// Trims a field that is one line of text, and checks it.
absl::Status TidyLine(std::string_view field, std::string& text,
                      size_t max_bytes, bool required);

}  // namespace postern::kinds
