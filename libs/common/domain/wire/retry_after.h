#pragma once

#include <absl/time/time.h>

#include <string_view>

namespace postern::wire {

// The wait that a Retry-After header asks for, as seconds or as any of HTTP's
// three date forms. Zero if it is invalid or past; possibly infinite.
absl::Duration ParseRetryAfter(std::string_view header, absl::Time now);

}  // namespace postern::wire
