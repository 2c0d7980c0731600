#pragma once

#include <string>
#include <vector>

#include "libs/common/domain/kinds/kind.h"

namespace postern::kinds::http {

// The headers of the request that an attempt at `destination.now` made, with
// "[masked]" for signatures and secret values.
std::vector<std::string> ShowHeaders(const Destination& destination,
                                     const wire::Webhook& webhook);

}  // namespace postern::kinds::http
