#include "libs/common/platform/json/message.h"

#include <absl/status/statusor.h>
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/field_mask.pb.h>
#include <google/protobuf/message.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "libs/common/platform/duration.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::json {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;
using pb::util::TimeUtil;

// A value can take a hundred times its size once it is read.
constexpr int kMostValues = 200'000;

// A number may come in a string, and so does all that is not a number.
std::string TextOf(std::string_view value) {
  return value.starts_with('"') ? Unquote(value) : std::string(value);
}

absl::StatusOr<std::string> ToText(std::string_view value, const Field& field) {
  if (!value.starts_with('"')) return Invalid("must be a string");
  std::string text = Unquote(value);
  if (field.type() == Field::TYPE_STRING) {
    if (IsUtf8(text)) return text;
    return Invalid("has half of a surrogate pair");
  }
  std::string bytes;
  if (absl::Base64Unescape(text, &bytes) ||
      absl::WebSafeBase64Unescape(text, &bytes))
    return bytes;
  return Invalid("must be base64");
}

template <typename Integer>
absl::StatusOr<Integer> ToInteger(std::string_view value) {
  using Limits = std::numeric_limits<Integer>;
  const std::string text = TextOf(value);
  if (Integer number = 0; absl::SimpleAtoi(text, &number)) return number;
  // Such as 5.0 or 1e3.
  if (double number = 0; absl::SimpleAtod(text, &number) &&
                         number == std::trunc(number) &&
                         std::abs(number) < static_cast<double>(Limits::max()))
    return static_cast<Integer>(number);
  return Invalid("must be a whole number from {} to {}", Limits::min(),
                 Limits::max());
}

absl::StatusOr<double> ToDouble(std::string_view value) {
  if (double number = 0; absl::SimpleAtod(TextOf(value), &number))
    return number;
  return Invalid("must be a number");
}

absl::StatusOr<bool> ToBool(std::string_view value) {
  const std::string text = TextOf(value);
  if (bool yes = false;
      !absl::ascii_isdigit(value.front()) && absl::SimpleAtob(text, &yes))
    return yes;
  return Invalid("must be true or false");
}

absl::StatusOr<int> ToEnum(std::string_view value,
                           const pb::EnumDescriptor& type) {
  if (absl::StatusOr<int> number = ToInteger<int>(value); number.ok())
    return number;
  if (const auto* found = type.FindValueByName(absl::StrReplaceAll(
          absl::AsciiStrToUpper(TextOf(value)), {{"-", "_"}})))
    return found->number();
  std::vector<std::string> names;
  for (int i = 1; i < type.value_count(); ++i)
    names.push_back(type.value(i)->name());
  return Invalid("must be one of {}", absl::StrJoin(names, ", "));
}

absl::Status SetDuration(std::string_view value, pb::Duration& duration) {
  const std::string text = TextOf(value);
  // Protobuf's form can be negative or very long, but it misreads a fraction of
  // more than nine digits.
  const size_t fraction = text.size() - std::min(text.find('.'), text.size());
  if (fraction <= std::string_view(".123456789s").size() &&
      TimeUtil::FromString(text, &duration))
    return absl::OkStatus();
  const absl::StatusOr<absl::Duration> length = ParseDuration(text);
  if (!length.ok())
    return Invalid(
        R"(must be a duration with its unit, such as "90s" or "1h", of up to {})",
        DurationText(kLongestDuration));
  duration = TimeUtil::NanosecondsToDuration(absl::ToInt64Nanoseconds(*length));
  return absl::OkStatus();
}

// Protobuf's own parser ends the process if an offset takes a time out of
// range.
absl::Status SetTime(std::string_view value, pb::Timestamp& timestamp) {
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, TextOf(value), &time, nullptr))
    return Invalid(
        R"(must be a time with its zone, such as "2030-01-31T09:00:00Z")");
  const timespec parts = absl::ToTimespec(time);
  if (parts.tv_sec < TimeUtil::kTimestampMinSeconds ||
      parts.tv_sec > TimeUtil::kTimestampMaxSeconds)
    return Invalid("must be in the years 1 to 9999");
  timestamp.set_seconds(parts.tv_sec);
  timestamp.set_nanos(static_cast<int>(parts.tv_nsec));
  return absl::OkStatus();
}

// A mask's names may be in either spelling.
absl::Status SetMask(std::string_view value, pb::FieldMask& mask) {
  const std::string text = TextOf(value);
  if (!value.starts_with('"') || text.size() > 4096 || !IsUtf8(text) ||
      text.find('(') != std::string::npos)
    return Invalid("must be a string of fields' names between commas");
  for (const absl::string_view name :
       absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    std::string& path = *mask.add_paths();
    for (const char c : absl::StripAsciiWhitespace(name)) {
      if (absl::ascii_isupper(c)) path += '_';
      path += absl::ascii_tolower(c);
    }
  }
  return absl::OkStatus();
}

Reading JudgeAsPostern(const Field* field, std::string_view value) {
  if (field == nullptr) return Reading::kRefused;
  const std::string& name = field->name();
  if (value == "null" && name != "payload") return Reading::kSkipped;
  const bool holds_json = name == "payload" || name == "example" ||
                          name == "context" || name == "schemas";
  return holds_json && !value.starts_with('"') ? Reading::kRaw
                                               : Reading::kTyped;
}

// An error's message begins with the path from the value that is being read:
// ".name", "[0]", or ": " if the fault is that value's own.
class Reader {
 public:
  explicit Reader(const Dialect& dialect) : dialect_(dialect) {}

  absl::Status Object(std::string_view value, pb::Message& message) {
    if (auto* duration = dynamic_cast<pb::Duration*>(&message))
      return Annotate("", SetDuration(value, *duration));
    if (auto* time = dynamic_cast<pb::Timestamp*>(&message))
      return Annotate("", SetTime(value, *time));
    if (auto* mask = dynamic_cast<pb::FieldMask*>(&message))
      return Annotate("", SetMask(value, *mask));
    if (!value.starts_with('{')) return Invalid(": must be an object");

    const pb::Descriptor& type = *message.GetDescriptor();
    return ForEach(value, [&](const std::string& name, std::string_view item) {
      const Field* field = type.FindFieldByName(name);
      if (field == nullptr) field = type.FindFieldByCamelcaseName(name);
      return Under("." + Printable(name), Member(item, message, field));
    });
  }

 private:
  static absl::Status Under(std::string_view step, const absl::Status& status) {
    return status.ok() ? status : Invalid("{}{}", step, Message(status));
  }

  absl::Status Member(std::string_view value, pb::Message& message,
                      const Field* field) {
    switch (dialect_.judge(field, value)) {
      case Reading::kTyped:
        return Typed(value, message, *field);
      case Reading::kRaw:
        message.GetReflection()->SetString(&message, field, std::string(value));
        return absl::OkStatus();
      case Reading::kSkipped:
        return absl::OkStatus();
      case Reading::kRefused:
        break;
    }
    return Invalid(": {}", dialect_.refusal);
  }

  absl::Status Typed(std::string_view value, pb::Message& message,
                     const Field& field) {
    if (field.is_map()) return Map(value, message, field);
    // A lone value stands for a list of one.
    if (!field.is_repeated() || !value.starts_with('['))
      return Value(value, message, field);
    return ForEach(value, [&](const std::string& index, std::string_view item) {
      if (item == "null") return absl::OkStatus();
      return Under("[" + index + "]", Value(item, message, field));
    });
  }

  absl::Status Map(std::string_view value, pb::Message& message,
                   const Field& field) {
    if (!value.starts_with('{')) return Invalid(": must be an object");
    const pb::Descriptor& pair = *field.message_type();
    return ForEach(value, [&](const std::string& key, std::string_view item) {
      if (item == "null") return absl::OkStatus();
      if (!IsUtf8(key)) return Invalid(": a name has half of a surrogate pair");
      pb::Message& entry =
          *message.GetReflection()->AddMessage(&message, &field);
      entry.GetReflection()->SetString(&entry, pair.map_key(), key);
      return Under("." + Printable(key), Value(item, entry, *pair.map_value()));
    });
  }

  // Appends, if the field is repeated.
  absl::Status Value(std::string_view value, pb::Message& message,
                     const Field& field) {
    if (++values_ > kMostValues)
      return Invalid(": the request has more than {} values", kMostValues);
    using Access = pb::Reflection;
    const Access& access = *message.GetReflection();
    const auto store = [&](auto set, auto add, auto read) {
      RETURN_IF_ERROR(Annotate("", read.status()));
      (access.*(field.is_repeated() ? add : set))(&message, &field,
                                                  *std::move(read));
      return absl::OkStatus();
    };
    switch (field.cpp_type()) {
      case Field::CPPTYPE_STRING:
        return store(&Access::SetString, &Access::AddString,
                     ToText(value, field));
      case Field::CPPTYPE_BOOL:
        return store(&Access::SetBool, &Access::AddBool, ToBool(value));
      case Field::CPPTYPE_INT32:
        return store(&Access::SetInt32, &Access::AddInt32,
                     ToInteger<int32_t>(value));
      case Field::CPPTYPE_INT64:
        return store(&Access::SetInt64, &Access::AddInt64,
                     ToInteger<int64_t>(value));
      case Field::CPPTYPE_DOUBLE:
        return store(&Access::SetDouble, &Access::AddDouble, ToDouble(value));
      case Field::CPPTYPE_ENUM:
        return store(&Access::SetEnumValue, &Access::AddEnumValue,
                     ToEnum(value, *field.enum_type()));
      case Field::CPPTYPE_MESSAGE:
        return Object(value, field.is_repeated()
                                 ? *access.AddMessage(&message, &field)
                                 : *access.MutableMessage(&message, &field));
      default:
        return Invalid(": cannot be given in JSON");
    }
  }

  const Dialect dialect_;
  int values_ = 0;
};

}  // namespace

absl::Status ReadMessage(std::string_view text, pb::Message& message) {
  return ReadMessage(text, message, {JudgeAsPostern, "there is no such field"});
}

absl::Status ReadMessage(std::string_view text, pb::Message& message,
                         const Dialect& dialect) {
  RETURN_IF_ERROR(Annotate("body", Check(text, kMaxWrappedDepth)));
  absl::Status status = Reader(dialect).Object(Trim(text), message);
  if (status.ok()) return status;
  const std::string_view fault = Message(status);
  return fault.starts_with('.') ? Invalid("{}", fault.substr(1))
                                : Invalid("body{}", fault);
}

}  // namespace postern::json
