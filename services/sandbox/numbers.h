#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace postern::sandbox {

// Turns each number of a JSON text that JavaScript would round into a string,
// of `marker` and then its digits. Empty if there is none. The text need not be
// valid.
std::optional<std::string> ProtectNumbers(std::string_view text,
                                          std::string_view marker);

}  // namespace postern::sandbox
