// The input is a line of JSON Pointers with spaces between them, and then a
// document.

#include "libs/common/platform/json/json.h"

#include <absl/strings/str_replace.h>
#include <google/protobuf/struct.pb.h>

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/json/message.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/text.h"
#include "postern/v1/endpoint_service.pb.h"
#include "tests/fuzz/fuzz.h"

namespace postern::fuzz {
namespace {

using google::protobuf::Value;

constexpr std::string_view kRedacted = R"("[redacted]")";

std::string_view FindOne(std::string_view text, const std::string& pointer) {
  return json::Find(text, std::array{pointer}).front();
}

// Follows a pointer through a parsed document. Null if it names nothing.
const Value* Follow(const Value& value, std::string_view pointer) {
  if (pointer.empty()) return &value;
  const std::string_view token = pointer.substr(1, pointer.find('/', 1) - 1);
  const std::string_view rest = pointer.substr(1 + token.size());
  const std::string key =
      absl::StrReplaceAll(ToAbsl(token), {{"~1", "/"}, {"~0", "~"}});
  for (int i = 0; i < value.list_value().values_size(); ++i) {
    if (key == std::to_string(i))
      return Follow(value.list_value().values(i), rest);
  }
  const auto& fields = value.struct_value().fields();
  return fields.contains(key) ? Follow(fields.at(key), rest) : nullptr;
}

// Protobuf's parser is the second opinion. It has none on some valid documents,
// such as those that repeat a key.
void CompareWithProtobuf(std::string_view text, const std::string& pointer) {
  Value document;
  if (!FromJson(text, document).ok()) return;
  const Value* expected = Follow(document, pointer);
  const std::string_view found = FindOne(text, pointer);
  REQUIRE(found.empty() == (expected == nullptr));
  if (found.starts_with('"'))
    REQUIRE(json::Unquote(found) == expected->string_value());
}

void CheckRedaction(std::string_view text,
                    const std::vector<std::string>& pointers) {
  const std::string redacted = json::Redact(text, pointers);
  REQUIRE(json::Check(redacted).ok());
  for (const std::string_view left : json::Find(redacted, pointers))
    REQUIRE(left.empty() || left == kRedacted);

  std::string one_by_one(text);
  for (const std::string& pointer : pointers)
    one_by_one = json::Redact(one_by_one, std::array{pointer});
  REQUIRE(one_by_one == redacted);

  const std::vector<std::string_view> values = json::Find(text, pointers);
  for (const std::string_view value : values) {
    if (value.empty()) continue;
    REQUIRE(json::Check(value).ok());
    // No trace of a value is left if another one gives the same result.
    std::string other(text);
    other.replace(value.data() - text.data(), value.size(), "0");
    REQUIRE(json::Redact(other, pointers) == redacted);
  }
}

void CheckRepeatedKey(const std::string& text, const std::string& pointer) {
  const auto twice = [](const std::string& first, const std::string& second) {
    return R"({"k":)" + first + R"(,"\u006b":)" + second + "}";
  };
  const std::string both = twice(text, text);
  // The extra level may be one too many.
  if (!json::Check(both).ok()) return;
  const std::string redacted = json::Redact(text, std::array{pointer});
  REQUIRE(json::Redact(both, std::array{"/k" + pointer}) ==
          twice(redacted, redacted));
  REQUIRE(FindOne(both, "/k" + pointer) == FindOne(text, pointer));
  // Only the last counts, even if it lacks what the first one has.
  REQUIRE(FindOne(twice(text, "{}"), "/k" + pointer) == FindOne("{}", pointer));
}

void CheckQuoting(std::string_view text) {
  const std::string quoted = json::Quote(text);
  REQUIRE(json::Check(quoted).ok() == IsUtf8(text));
  if (IsUtf8(text)) REQUIRE(json::Unquote(quoted) == text);
}

// A number means the same with a zero at the end of its fraction.
void CheckNumber(std::string_view value) {
  if (value.find_first_of("-0123456789") != 0 ||
      value.find_first_of("eE") != std::string_view::npos)
    return;
  const bool whole = value.find('.') == std::string_view::npos;
  REQUIRE(json::CanonicalScalar(std::string(value) + (whole ? ".0" : "0")) ==
          json::CanonicalScalar(value));
}

// Whatever is read must be a message that can be sent on.
void CheckRequest(std::string_view text) {
  v1::UpdateEndpointRequest request;
  if (json::ReadMessage(text, request).ok())
    REQUIRE(request.ParseFromString(request.SerializeAsString()));
}

void Run(std::string_view text) {
  std::vector<std::string> pointers;
  for (std::string_view line = TakeUntil('\n', text); !line.empty();) {
    const std::string_view pointer = TakeUntil(' ', line);
    if (json::CheckPointer(pointer).ok() && pointers.size() < 4)
      pointers.emplace_back(pointer);
  }
  CheckQuoting(text);
  CheckRequest(text);
  if (!json::Check(text).ok()) return;
  REQUIRE(IsUtf8(text));
  REQUIRE(FindOne(text, "") == Trim(text));
  CheckRedaction(text, pointers);
  const std::string rest = json::Remove(text, pointers);
  REQUIRE(rest.empty() || json::Check(rest).ok());
  for (const std::string& pointer : pointers) {
    CompareWithProtobuf(text, pointer);
    CheckRepeatedKey(std::string(text), pointer);
    CheckNumber(FindOne(text, pointer));
  }
}

}  // namespace
}  // namespace postern::fuzz

FUZZ_TARGET(postern::fuzz::Run)
