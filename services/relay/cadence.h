#pragma once

#include <absl/time/time.h>

#include <optional>
#include <string_view>

namespace postern::relay {

// The time between a relay's passes: zero for `continuous` and infinite for
// `off`. Empty if the name is unknown.
std::optional<absl::Duration> ParseCadence(std::string_view name);

}  // namespace postern::relay
