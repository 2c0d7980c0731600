#pragma once

#include <absl/status/status.h>

#include <memory>
#include <string_view>

#include "libs/common/domain/kinds/kind.h"

// Postern posts each event to the endpoint's URL as a signed webhook.

namespace postern::kinds::http {

extern const Kind kKind;

// Other kinds that post over HTTP build on the two functions below.

// Checks the URL, the wire profile and the custom headers.
absl::Status ConfigureRequests(const Draft& draft);

std::unique_ptr<Renderer> MakeRenderer(const Destination& destination,
                                       std::string_view media_type);

}  // namespace postern::kinds::http
