#include "libs/common/platform/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <google/protobuf/stubs/common.h>

#include <algorithm>

#include "libs/common/platform/status.h"

namespace postern {

std::string_view Trim(std::string_view text) {
  return FromAbsl(absl::StripAsciiWhitespace(ToAbsl(text)));
}

std::string ToHex(std::string_view bytes) {
  return absl::BytesToHexString(ToAbsl(bytes));
}

// Abseil's has no form that is both in Debian 12 and not deprecated in 13.
std::string FromHex(std::string_view hex) {
  const auto value = [](char digit) {
    return (digit & 0xf) + 9 * (digit >> 6);
  };
  std::string bytes(hex.size() / 2, '\0');
  for (size_t i = 0; i < bytes.size(); ++i)
    bytes[i] =
        static_cast<char>(value(hex[2 * i]) << 4 | value(hex[2 * i + 1]));
  return bytes;
}

std::string Printable(std::string_view bytes, size_t limit) {
  std::string text;
  for (const unsigned char byte : bytes.substr(0, limit)) {
    if (absl::ascii_isprint(byte)) {
      text += static_cast<char>(byte);
    } else {
      text += fmt::format("\\x{:02x}", byte);
    }
  }
  if (bytes.size() > limit) text += "...";
  return text;
}

std::string Abridge(std::string_view text, size_t limit) {
  while (limit > 0 && limit < text.size() && (text[limit] & 0xc0) == 0x80)
    --limit;
  std::string kept(text.substr(0, limit));
  std::ranges::replace(kept, '\0', ' ');
  return kept;
}

bool IsUtf8(std::string_view text) {
  return google::protobuf::internal::IsStructurallyValidUTF8(
      text.data(), static_cast<int>(text.size()));
}

absl::Status CheckText(std::string_view field, std::string_view text,
                       size_t max_bytes) {
  if (text.size() > max_bytes) {
    return Invalid("{}: is {} bytes, over the limit of {}", field, text.size(),
                   max_bytes);
  }
  if (text.find('\0') != std::string_view::npos) {
    return Invalid("{}: contains a NUL byte", field);
  }
  return absl::OkStatus();
}

}  // namespace postern
