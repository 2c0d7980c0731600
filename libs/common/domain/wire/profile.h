#pragma once

#include <absl/status/status.h>

#include <string>
#include <string_view>

#include "postern/internal/v1/secrets.pb.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::wire {

// Accepts a profile, custom headers and current secret that make well-formed
// requests together. An error names the field, and never a secret or a
// header's value.
absl::Status CheckWireProfile(const v1::WireProfile& profile,
                              const internal::v1::EndpointSecrets& secrets);

// A profile that lists no signature uses STANDARD_V1.
bool UsesScheme(const v1::WireProfile& profile, v1::Signature::Scheme scheme);

// The profile's name for the "id", "timestamp" or "signature" header.
std::string StandardHeader(const v1::WireProfile& profile,
                           std::string_view part);

}  // namespace postern::wire
