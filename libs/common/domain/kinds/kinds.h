#pragma once

#include <absl/status/status.h>

#include "libs/common/domain/kinds/kind.h"
#include "libs/common/domain/policy/policy.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::kinds {

// The kind with a stored number. One that only a later release knows is the
// host's, and nothing is sent to it.
const Kind& Of(int number);

// The kind of an endpoint that names none.
const Kind& Default();

// Gives a new endpoint the kind that `given` asks for, and the fields that only
// that kind has.
absl::Status Choose(const v1::Endpoint& given, v1::Endpoint& endpoint);

// Whether two endpoints agree in all that Choose sets.
bool SameChoice(const v1::Endpoint& a, const v1::Endpoint& b);

// The installation's policy, as changed by a kind and then by an endpoint.
policy::Policy PolicyOf(int kind, policy::Policy defaults,
                        const v1::DeliveryPolicy& overrides);

}  // namespace postern::kinds
