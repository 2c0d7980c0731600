#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>
#include <vector>

namespace postern::cli {

// A JSON value as a tree. Members keep their order, and numbers their text.
struct JsonTree {
  // Its name in an object. Empty in an array.
  std::string key;
  // A scalar's JSON text, or "{" or "[".
  std::string text = "{";
  std::vector<JsonTree> children;

  static JsonTree Array() { return {.text = "["}; }
  static JsonTree String(std::string_view content);

  bool IsObject() const { return text == "{"; }
  bool IsArray() const { return text == "["; }
  bool IsString() const { return text.starts_with('"'); }

  // An object's member. Null if it has none of that name.
  const JsonTree* Find(std::string_view name) const;
  // A member that is a string. Empty for any other.
  std::string StringAt(std::string_view name) const;

  // Adds or replaces an object's member.
  JsonTree& Set(std::string_view name, JsonTree value);
  JsonTree& Set(std::string_view name, std::string_view content) {
    return Set(name, String(content));
  }
  void Erase(std::string_view name);
  JsonTree& Append(JsonTree element);

  std::string ToJson() const;
  std::string ToIndentedJson() const;
};

// An error names the line, if there are several.
absl::StatusOr<JsonTree> ParseJson(std::string_view text);

// Reads one document of YAML 1.2, with merge keys. A bare scalar that JSON has
// no number for, such as 007 or .inf, is a string. An error names the line.
absl::StatusOr<JsonTree> ParseYaml(const std::string& text);

}  // namespace postern::cli
