#pragma once

#include <cstddef>

#include "libs/common/platform/http/message.h"

namespace postern::http {

Refusal TooLarge(size_t limit);

// Undoes the request's Content-Encoding, unless that makes its body larger than
// `limit` bytes.
Refusal Decode(Request& request, size_t limit);

}  // namespace postern::http
