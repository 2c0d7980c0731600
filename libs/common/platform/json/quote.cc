#include <fmt/core.h>
#include <fmt/format.h>

#include <iterator>
#include <string>
#include <string_view>

namespace postern::json {

// A delivery's body must be the same bytes from one release to the next, so
// this choice of escapes is frozen.
void AppendQuoted(std::string& out, std::string_view text) {
  out += '"';
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') out += '\\';
    if (static_cast<unsigned char>(byte) >= 0x20) {
      out += byte;
    } else {
      fmt::format_to(std::back_inserter(out), "\\u{:04x}", int{byte});
    }
  }
  out += '"';
}

std::string Quote(std::string_view text) {
  std::string quoted;
  quoted.reserve(text.size() + 2);
  AppendQuoted(quoted, text);
  return quoted;
}

Object& Object::Json(std::string_view name, std::string_view json) {
  if (json.empty()) return *this;
  text_ += text_.empty() ? '{' : ',';
  AppendQuoted(text_, name);
  text_.append(":").append(json);
  return *this;
}

}  // namespace postern::json
