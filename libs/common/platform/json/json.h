#pragma once

#include <absl/status/status.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// JSON as text. Payloads are never parsed into values, because their bytes must
// not change and any number or escape that the grammar allows must pass.

namespace postern::json {

inline constexpr int kMaxDepth = 128;
// This leaves room for the request that is around a payload.
inline constexpr int kMaxWrappedDepth = kMaxDepth + 4;

// Accepts exactly the UTF-8 texts of RFC 8259's grammar that nest no deeper
// than `depth`, which is one of those two. An error gives the cause and its
// offset, never the text. Like PostgreSQL's `json` type, it lets a lone
// surrogate escape pass.
absl::Status Check(std::string_view text, int depth = kMaxDepth);

// Check, for a text that must be an object.
absl::Status CheckObject(std::string_view text);

// `text`, which must be UTF-8, as a JSON string with its quotes.
std::string Quote(std::string_view text);
void AppendQuoted(std::string& out, std::string_view text);

// The value of a checked JSON string. A lone surrogate becomes bytes that are
// not UTF-8, and so equal no text.
std::string Unquote(std::string_view quoted);

// Text that is the same for two checked values, without white space around
// them, if they mean the same. Empty for an object or an array.
std::optional<std::string> CanonicalScalar(std::string_view value);

// Accepts an RFC 6901 pointer. The empty one names the whole document.
absl::Status CheckPointer(std::string_view pointer);

// Replaces each value that a pointer names with what `change` makes of it, and
// keeps every other byte. Repeated keys are all replaced; a pointer to nothing
// is ignored. `text` and `pointers` must have passed their checks.
std::string Replace(std::string_view text,
                    std::span<const std::string> pointers,
                    const std::function<std::string(std::string_view)>& change);

inline constexpr std::string_view kRedacted = "[redacted]";

// Replace, with the string kRedacted.
std::string Redact(std::string_view text,
                   std::span<const std::string> pointers);

// Like Replace, but takes each value out of its object or array. Removing the
// whole document leaves no text.
std::string Remove(std::string_view text,
                   std::span<const std::string> pointers);

// The text of the value that each pointer names, or empty if there is none. Of
// repeated keys the last counts. The arguments must have passed their checks.
std::vector<std::string_view> Find(std::string_view text,
                                   std::span<const std::string> pointers);

// Gives `visit` each value of a checked object or array, with its key or index,
// and stops at the first error.
absl::Status ForEach(
    std::string_view container,
    const std::function<absl::Status(const std::string& key,
                                     std::string_view value)>& visit);

// Writes an object, and leaves out the members whose values are empty.
class Object {
 public:
  Object& Text(std::string_view name, std::string_view text) {
    return text.empty() ? *this : Json(name, Quote(text));
  }
  Object& Json(std::string_view name, std::string_view json);

  // Empty if it has no members.
  std::string Close() const { return text_.empty() ? "" : text_ + "}"; }

 private:
  std::string text_;
};

}  // namespace postern::json
