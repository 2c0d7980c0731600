#include "libs/common/platform/crypto/base64.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include <algorithm>

#include "libs/common/platform/text.h"

namespace postern::crypto {

std::string EncodeBase64(std::string_view bytes) {
  return absl::Base64Escape(ToAbsl(bytes));
}

std::optional<std::string> DecodeBase64(std::string_view text) {
  // Abseil passes over spaces and dots, which a receiver's library may not.
  const bool clean = std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) || c == '+' || c == '/' || c == '=';
  });
  std::string bytes;
  if (!clean || !absl::Base64Unescape(ToAbsl(text), &bytes))
    return std::nullopt;
  return bytes;
}

}  // namespace postern::crypto
