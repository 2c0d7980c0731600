#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "libs/common/platform/text.h"

namespace postern::json {
namespace {

void AppendUtf8(std::string& out, uint32_t code) {
  constexpr std::array<uint32_t, 4> kLeads{0x00, 0xC0, 0xE0, 0xF0};
  int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(kLeads[more] | code >> 6 * more);
  while (more-- > 0) out += static_cast<char>(0x80 | (code >> 6 * more & 0x3F));
}

// The number in the \u escape that `text` begins with, or 0 if there is none.
uint32_t CodeUnit(std::string_view text) {
  uint32_t unit = 0;
  if (text.starts_with("\\u"))
    std::from_chars(&text[2], &text[5] + 1, unit, 16);
  return unit;
}

// Its significant digits and their exponent, so that no precision is lost.
std::string CanonicalNumber(std::string_view number) {
  const size_t e = std::min(number.find_first_of("eE"), number.size());
  int32_t written = 0;
  if (e < number.size() &&
      !absl::SimpleAtoi(ToAbsl(number.substr(e + 1)), &written))
    return std::string(number);

  const bool negative = number.starts_with('-');
  std::string digits(number.substr(0, e).substr(negative ? 1 : 0));
  int64_t exponent = written;
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= static_cast<int64_t>(digits.size() - point);
  }
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return "0";
  for (; digits.back() == '0'; digits.pop_back()) ++exponent;
  return fmt::format("{}{}e{}", negative ? "-" : "", digits, exponent);
}

}  // namespace

std::string Unquote(std::string_view quoted) {
  constexpr std::string_view kLetters = R"("\/bfnrt)";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  std::string value;
  for (auto rest = quoted.substr(1, quoted.size() - 2); !rest.empty();) {
    if (rest[0] != '\\') {
      value += rest[0];
      rest.remove_prefix(1);
    } else if (rest[1] != 'u') {
      value += kMeanings[kLetters.find(rest[1])];
      rest.remove_prefix(2);
    } else {
      uint32_t code = CodeUnit(rest);
      rest.remove_prefix(6);
      const uint32_t next = CodeUnit(rest);
      if ((code & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
        code = 0x10000 + ((code & 0x3FF) << 10 | (next & 0x3FF));
        rest.remove_prefix(6);
      }
      AppendUtf8(value, code);
    }
  }
  return value;
}

std::optional<std::string> CanonicalScalar(std::string_view value) {
  if (value.empty() || value[0] == '{' || value[0] == '[') return std::nullopt;
  if (value[0] == '"') return '"' + Unquote(value);
  if (value == "true" || value == "false" || value == "null")
    return std::string(value);
  return CanonicalNumber(value);
}

}  // namespace postern::json
