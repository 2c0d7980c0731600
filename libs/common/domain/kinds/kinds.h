#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/domain/kinds/kind.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/crypto/keyring.h"
#include "postern/internal/v1/secrets.pb.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::kinds {

// The kind with a stored number. One that only a later release knows is the
// host's, and nothing is sent to it.
const Kind& Of(int number);

// The kind of an endpoint that names none.
const Kind& Default();

// The numbers of the kinds that portals can see.
std::vector<int64_t> ForCustomers();

// Gives a new endpoint the kind that `given` asks for, and the fields that only
// that kind has.
absl::Status Choose(const v1::Endpoint& given, v1::Endpoint& endpoint);

// Whether two endpoints agree in all that Choose sets.
bool SameChoice(const v1::Endpoint& a, const v1::Endpoint& b);

// Has the draft's kind check and complete it, and notes its features in its
// secrets.
absl::Status Configure(const Draft& draft);

// Puts back the secrets that Configure took out, for an export.
void Reveal(const internal::v1::EndpointSecrets& secrets,
            v1::Endpoint& endpoint);

// The endpoint with only its kind's `option_fields`, as it is stored.
std::string EncodeOptions(const v1::Endpoint& endpoint);

// The names of the features that an endpoint uses.
std::vector<std::string> FeaturesOf(const v1::Endpoint& endpoint);

// Null if only a later release has it.
const Feature* FindFeature(std::string_view name);

// Whether an earlier release's sender would send to it wrongly. The secrets
// must be from OpenSecrets.
bool NeedsExtendedSender(const internal::v1::EndpointSecrets& secrets);

// Fails too if the endpoint uses a feature that this release lacks.
absl::StatusOr<internal::v1::EndpointSecrets> OpenSecrets(
    const crypto::Keyring& keyring, EndpointId endpoint,
    std::string_view sealed);

// The installation's policy, as changed by a kind and then by an endpoint.
policy::Policy PolicyOf(int kind, policy::Policy defaults,
                        const v1::DeliveryPolicy& overrides);

}  // namespace postern::kinds
