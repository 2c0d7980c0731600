#pragma once

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include <cstddef>
#include <string>
#include <string_view>

namespace postern {

// Debian's abseil has a string_view type of its own.
inline absl::string_view ToAbsl(std::string_view text) {
  return {text.data(), text.size()};
}
inline std::string_view FromAbsl(absl::string_view text) {
  return {text.data(), text.size()};
}

// Drops ASCII white space from both ends.
std::string_view Trim(std::string_view text);

// ToHex writes lower case. FromHex must be given hexadecimal digits alone.
std::string ToHex(std::string_view bytes);
std::string FromHex(std::string_view hex);

// Makes a stranger's bytes safe for a log line, an error or a text column: all
// but printable ASCII is escaped, and input past `limit` bytes becomes "...".
std::string Printable(std::string_view bytes, size_t limit = 200);

// Cuts UTF-8 `text` to fit a text column: whole characters, up to `limit`
// bytes, with a space for each NUL.
std::string Abridge(std::string_view text, size_t limit);

bool IsUtf8(std::string_view text);

// Refuses what a text column cannot hold or what is too long, naming `field`.
absl::Status CheckText(std::string_view field, std::string_view text,
                       size_t max_bytes);

}  // namespace postern
