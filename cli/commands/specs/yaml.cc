#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <yaml-cpp/yaml.h>

#include <charconv>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/commands/specs/json_tree.h"
#include "cli/lines.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::cli {
namespace {

// Aliases can make a small file stand for a huge value. This is about its size
// in memory.
constexpr size_t kMostExpandedBytes = 256 << 20;

// The JSON for a number that YAML may also write as +1, .5, 1., 0x1f or 0o17.
std::optional<std::string> NumberOf(std::string_view scalar) {
  if (scalar.starts_with("0x") || scalar.starts_with("0o")) {
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(
        scalar.begin() + 2, scalar.end(), number, scalar[1] == 'x' ? 16 : 8);
    if (error != std::errc() || end != scalar.end()) return std::nullopt;
    return std::to_string(number);
  }
  if (scalar.find_first_not_of("+-.0123456789eE") != std::string_view::npos ||
      scalar.find_first_of("0123456789") >= scalar.find_first_of("eE"))
    return std::nullopt;
  std::string text(scalar);
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  if (const size_t point = text.find('.'); point != std::string::npos) {
    if (point + 1 == text.size() || text.find_first_of("eE") == point + 1)
      text.insert(point + 1, "0");
    if (point == (text.starts_with('-') ? 1 : 0)) text.insert(point, "0");
  }
  return json::Check(text).ok() ? std::optional(text) : std::nullopt;
}

// yaml-cpp writes the escapes \N and \_ in Latin-1, and all else in UTF-8.
std::string TextOf(const YAML::Node& scalar) {
  std::string text;
  int continuations = 0;
  for (const char c : scalar.Scalar()) {
    const auto byte = static_cast<unsigned char>(c);
    if (continuations == 0 && (byte == 0x85 || byte == 0xa0)) text += '\xc2';
    continuations = continuations > 0
                        ? continuations - 1
                        : (byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0);
    text += c;
  }
  return text;
}

JsonTree ScalarOf(const YAML::Node& node) {
  const std::string text = TextOf(node);
  // The tag is "!" for a scalar in quotes or in a block.
  if (node.Tag() == "!" || node.Tag() == "tag:yaml.org,2002:str")
    return JsonTree::String(text);
  if (text == "true" || text == "True" || text == "TRUE")
    return {.text = "true"};
  if (text == "false" || text == "False" || text == "FALSE")
    return {.text = "false"};
  std::optional<std::string> number = NumberOf(text);
  return number ? JsonTree{.text = *std::move(number)} : JsonTree::String(text);
}

absl::Status Refuse(const YAML::Node& node, std::string_view cause) {
  return AtLine(node.Mark().line + 1, Invalid("{}", cause));
}

// yaml-cpp's own words seldom name the usual slips.
std::string CauseOf(const YAML::Exception& error, const std::string& text) {
  const std::vector<std::string> lines = absl::StrSplit(text, '\n');
  const auto number = static_cast<size_t>(error.mark.line);
  if (number >= lines.size()) return Printable(error.msg);
  const std::string& line = lines[number];
  if (line.find('\t') < line.find_first_not_of(" \t"))
    return "indent with spaces, not tabs";
  if (absl::StrContains(text, ":\u00a0"))
    return "a colon in the file is followed by a no-break space";
  return fmt::format("{}, in: {}", Printable(error.msg),
                     Printable(Trim(line), 60));
}

class YamlReader {
 public:
  absl::StatusOr<JsonTree> Read(const YAML::Node& node, int depth) {
    if (depth > json::kMaxDepth)
      return Refuse(node, "is nested too deeply, or holds an alias of itself");
    if (Spend(node) > kMostExpandedBytes)
      return Refuse(node, "the document is too large with its aliases");
    if (node.IsScalar()) return ScalarOf(node);
    if (node.IsMap()) return ReadMap(node, depth);
    if (!node.IsSequence()) return JsonTree{.text = "null"};
    JsonTree array = JsonTree::Array();
    for (const YAML::Node& element : node) {
      ASSIGN_OR_RETURN(JsonTree value, Read(element, depth + 1));
      array.Append(std::move(value));
    }
    return array;
  }

 private:
  size_t Spend(const YAML::Node& node) {
    return spent_ += sizeof(JsonTree) + node.Scalar().size();
  }

  absl::StatusOr<JsonTree> ReadMap(const YAML::Node& node, int depth) {
    JsonTree object;
    JsonTree merged = JsonTree::Array();
    std::set<std::string> keys;
    for (const auto& member : node) {
      const YAML::Node& name = member.first;
      if (name.IsMap() || name.IsSequence())
        return Refuse(name, "a key must be text; put it in quotes");
      Spend(name);
      ASSIGN_OR_RETURN(JsonTree value, Read(member.second, depth + 1));
      value.key = name.IsNull() ? "null" : TextOf(name);
      if (value.key == "<<" && name.Tag() != "!") {
        if (!value.IsArray())
          value = JsonTree::Array().Append(std::move(value));
        for (JsonTree& each : value.children) merged.Append(std::move(each));
      } else if (keys.insert(value.key).second) {
        object.children.push_back(std::move(value));
      } else {
        return Refuse(
            name, fmt::format("the key {} is repeated", Printable(value.key)));
      }
    }
    for (JsonTree& source : merged.children) {
      if (!source.IsObject()) return Refuse(node, "<< can merge only maps");
      for (JsonTree& member : source.children) {
        if (keys.insert(member.key).second)
          object.children.push_back(std::move(member));
      }
    }
    return object;
  }

  size_t spent_ = 0;
};

}  // namespace

absl::StatusOr<JsonTree> ParseYaml(const std::string& text) {
  if (!IsUtf8(text)) return Invalid("the document is not UTF-8");
  // yaml-cpp does not take a carriage return alone for the end of a line.
  const std::string lines =
      absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
  try {
    const std::vector<YAML::Node> documents = YAML::LoadAll(lines);
    const YAML::Node* found = nullptr;
    for (const YAML::Node& document : documents) {
      if (document.IsNull()) continue;
      if (found != nullptr) return Refuse(document, "a second document begins");
      found = &document;
    }
    return found == nullptr ? JsonTree() : YamlReader().Read(*found, 0);
  } catch (const YAML::Exception& error) {
    return AtLine(error.mark.line + 1,
                  Invalid("is not valid YAML: {}", CauseOf(error, lines)));
  }
}

}  // namespace postern::cli
