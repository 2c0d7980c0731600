#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace postern::crypto {

// The standard alphabet, with padding.
std::string EncodeBase64(std::string_view bytes);

// Padding is optional. Empty if `text` holds anything else, white space too.
std::optional<std::string> DecodeBase64(std::string_view text);

}  // namespace postern::crypto
