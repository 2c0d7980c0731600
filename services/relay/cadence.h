#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace postern::relay {

// The time between a relay's passes: zero for `continuous` and infinite for
// `off`. Empty if the name is unknown.
std::optional<absl::Duration> ParseCadence(std::string_view name);

// The time from one claim of a continuous relay to its next, once it has caught
// up. `emitted` is how many events came between its last two.
absl::Duration CycleAfter(int64_t emitted);

}  // namespace postern::relay
