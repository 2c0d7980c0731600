#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <memory>
#include <string_view>

#include "libs/common/domain/kinds/kind.h"
#include "libs/common/domain/policy/attempt.h"
#include "postern/internal/v1/lease.pb.h"

// Postern posts each event to the endpoint's URL as a signed webhook.

namespace postern::kinds::http {

extern const Kind kKind;

// Other kinds that post over HTTP build on the three functions below.

// Checks the URL, the wire profile and the custom headers.
absl::Status ConfigureRequests(const Draft& draft);

std::unique_ptr<Renderer> MakeRenderer(const Destination& destination,
                                       std::string_view media_type);

// Any 2xx is a success. Whatever a receiver or a sender has put in `outcome`,
// the result can be stored. It borrows the response.
policy::Attempt Interpret(const internal::v1::Outcome& outcome, absl::Time now);

}  // namespace postern::kinds::http
