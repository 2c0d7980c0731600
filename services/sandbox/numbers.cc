#include "services/sandbox/numbers.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "libs/common/platform/json/json.h"

namespace postern::sandbox {
namespace {

// A double holds any number of this many digits.
constexpr size_t kSafeDigits = 15;
constexpr double kLargestSafeInteger = 9'007'199'254'740'991;

bool WouldBeRounded(std::string_view number) {
  if (number.size() <= kSafeDigits && number.find_first_of("eE") == number.npos)
    return false;
  if (!json::Check(number).ok()) return false;
  double value = 0;
  if (std::from_chars(number.begin(), number.end(), value).ec != std::errc())
    return true;
  // Beyond this an integer may print the same, and still give a wrong sum.
  if (std::abs(value) > kLargestSafeInteger &&
      number.find_first_of(".eE") == number.npos)
    return true;
  // This gives the fewest digits that mean the double, as JavaScript does.
  std::array<char, 32> written{};
  const char* end = std::to_chars(written.begin(), written.end(), value,
                                  std::chars_format::scientific)
                        .ptr;
  return json::CanonicalScalar({written.cbegin(), end}) !=
         json::CanonicalScalar(number);
}

size_t EndOfString(std::string_view text, size_t quote) {
  size_t at = quote + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at + 1;
}

}  // namespace

std::optional<std::string> ProtectNumbers(std::string_view text,
                                          std::string_view marker) {
  std::string marked;
  size_t copied = 0;
  for (size_t at = 0; at < text.size();) {
    if (text[at] != '-' && !absl::ascii_isdigit(text[at])) {
      at = text[at] == '"' ? EndOfString(text, at) : at + 1;
      continue;
    }
    const size_t end =
        std::min(text.find_first_not_of("0123456789+-.eE", at), text.size());
    if (const auto number = text.substr(at, end - at); WouldBeRounded(number)) {
      marked.append(text.substr(copied, at - copied));
      marked.append("\"").append(marker).append(number).append("\"");
      copied = end;
    }
    at = end;
  }
  if (copied == 0) return std::nullopt;
  return marked.append(text.substr(copied));
}

}  // namespace postern::sandbox
