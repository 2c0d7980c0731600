#include "cli/commands/specs/json_tree.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <utility>

#include "cli/lines.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::cli {
namespace {

// `margin` begins each of the value's further lines. Empty means one line.
void WriteValue(const JsonTree& value, const std::string& margin,
                std::string& out) {
  out += value.text;
  if (!value.IsObject() && !value.IsArray()) return;
  const std::string inner = margin.empty() ? "" : margin + "  ";
  for (const JsonTree& child : value.children) {
    if (&child != &value.children.front()) out += ',';
    out += inner;
    if (value.IsObject())
      out += json::Quote(child.key) + (margin.empty() ? ":" : ": ");
    WriteValue(child, inner, out);
  }
  if (!value.children.empty()) out += margin;
  out += value.IsObject() ? '}' : ']';
}

JsonTree FromChecked(std::string_view text) {
  JsonTree value{.text = std::string(text.substr(0, 1))};
  if (!value.IsObject() && !value.IsArray()) return {.text = std::string(text)};
  json::ForEach(text, [&](const std::string& key, std::string_view child) {
    value.Append(FromChecked(child));
    if (value.IsObject()) value.children.back().key = key;
    return absl::OkStatus();
  }).IgnoreError();
  return value;
}

// json::Check ends its message with an offset, which is no help in an editor.
absl::Status WithLine(std::string_view text, const absl::Status& status) {
  const std::string_view message = Message(status);
  size_t offset = 0;
  if (!absl::SimpleAtoi(ToAbsl(message.substr(message.rfind(' ') + 1)),
                        &offset) ||
      Trim(text).find('\n') == std::string_view::npos)
    return status;
  return AtLine(std::ranges::count(text.substr(0, offset), '\n') + 1, status);
}

}  // namespace

JsonTree JsonTree::String(std::string_view content) {
  return {.text = json::Quote(content)};
}

const JsonTree* JsonTree::Find(std::string_view name) const {
  if (!IsObject()) return nullptr;
  const auto found = std::ranges::find(children, name, &JsonTree::key);
  return found == children.end() ? nullptr : &*found;
}

std::string JsonTree::StringAt(std::string_view name) const {
  const JsonTree* member = Find(name);
  return member != nullptr && member->IsString() ? json::Unquote(member->text)
                                                 : "";
}

JsonTree& JsonTree::Set(std::string_view name, JsonTree value) {
  value.key = name;
  const auto found = std::ranges::find(children, name, &JsonTree::key);
  (found == children.end() ? children.emplace_back() : *found) =
      std::move(value);
  return *this;
}

void JsonTree::Erase(std::string_view name) {
  std::erase_if(children,
                [&](const JsonTree& each) { return each.key == name; });
}

JsonTree& JsonTree::Append(JsonTree element) {
  element.key.clear();
  children.push_back(std::move(element));
  return *this;
}

std::string JsonTree::ToJson() const {
  std::string out;
  WriteValue(*this, "", out);
  return out;
}

std::string JsonTree::ToIndentedJson() const {
  std::string out;
  WriteValue(*this, "\n", out);
  return out;
}

absl::StatusOr<JsonTree> ParseJson(std::string_view text) {
  if (const absl::Status status = json::Check(text); !status.ok())
    return WithLine(text, status);
  return FromChecked(Trim(text));
}

}  // namespace postern::cli
