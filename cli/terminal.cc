#include "cli/terminal.h"

#include <fmt/core.h>
#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <cwchar>
#include <cwctype>
#include <optional>

namespace postern::cli {
namespace {

struct Character {
  std::string_view bytes;
  std::optional<wchar_t> code;  // Empty for one byte that is not UTF-8.
};

// Removes the first character of `text`, which must not be empty.
Character Take(std::string_view& text) {
  wchar_t code = 0;
  std::mbstate_t state{};
  const size_t length = std::mbrtowc(&code, text.data(), text.size(), &state);
  Character character{text.substr(0, 1)};
  if (length <= text.size() && code <= 0x10ffff) {
    character = {text.substr(0, length == 0 ? 1 : length), code};
  }
  text.remove_prefix(character.bytes.size());
  return character;
}

bool ChangesDirection(wchar_t code) {
  return (code >= 0x202a && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string Escape(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const auto [bytes, code] = Take(text);
    if (code && std::iswprint(*code) != 0 && !ChangesDirection(*code)) {
      escaped += bytes;
    } else if (code == L'\n') {
      escaped += "\\n";
    } else {
      for (const unsigned char byte : bytes) {
        escaped += fmt::format("\\x{:02x}", byte);
      }
    }
  }
  return escaped;
}

size_t Width(std::string_view escaped) {
  size_t width = 0;
  while (!escaped.empty()) width += wcwidth(*Take(escaped).code);
  return width;
}

absl::Status Write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
      std::fflush(stdout) != 0) {
    return absl::ErrnoToStatus(errno, "cannot write to standard output");
  }
  return absl::OkStatus();
}

void Say(std::string_view line) {
  std::fputs((Escape(line) + "\n").c_str(), stderr);
}

}  // namespace postern::cli
