#include "cli/request.h"

#include <absl/status/statusor.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/field_mask.pb.h>
#include <google/protobuf/message.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/terminal.h"
#include "libs/common/platform/duration.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::cli {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;
using pb::util::TimeUtil;

absl::StatusOr<absl::Time> ParseTime(std::string_view text) {
  if (const auto wait = ParseDuration(text.substr(text.starts_with('+')));
      wait.ok()) {
    return absl::Now() + *wait;
  }
  // The second is how psql and `date --rfc-3339` write a time.
  for (const char* format : {absl::RFC3339_full, "%Y-%m-%d %H:%M:%E*S %Ez"}) {
    absl::Time time;
    if (!absl::ParseTime(format, ToAbsl(text), &time, nullptr)) continue;
    if (time < absl::UnixEpoch() ||
        time > absl::FromUnixSeconds(TimeUtil::kTimestampMaxSeconds)) {
      return Invalid("\"{}\" is not in the years 1970 to 9999",
                     Printable(text));
    }
    return time;
  }
  return Invalid(
      "\"{}\" is neither a time with its zone, such as 2030-01-31T09:00:00Z, "
      "nor a wait from now, such as 10m",
      Printable(text));
}

// Turns an age such as "2h" into a time in the past. ParseTime would read it as
// a time in the future.
absl::StatusOr<std::string> PastTime(std::string_view text) {
  text = Trim(text);
  if (const auto age = ParseDuration(text.substr(text.starts_with('-')));
      age.ok()) {
    return absl::FormatTime(std::max(absl::Now() - *age, absl::UnixEpoch()),
                            absl::UTCTimeZone());
  }
  for (const std::string& time :
       {std::string(text), fmt::format("{}T00:00:00Z", text)})
    if (!text.starts_with('+') && ParseTime(time).ok()) return time;
  return Invalid(
      "\"{}\" is neither a time with its zone, such as 2030-01-31T09:00:00Z, "
      "nor a day in UTC, such as 2030-01-31, nor an age, such as 2h",
      Printable(text));
}

// STANDARD_V1 is typed standard-v1, or as it is printed.
absl::StatusOr<int> ParseEnum(const pb::EnumDescriptor& type,
                              std::string_view text) {
  const auto spell = [](absl::string_view name) {
    return absl::StrReplaceAll(absl::AsciiStrToLower(name), {{"_", "-"}});
  };
  std::vector<std::string> names;
  for (int i = 1; i < type.value_count(); ++i) {  // The first is UNSPECIFIED.
    names.push_back(spell(type.value(i)->name()));
    if (names.back() == spell(ToAbsl(text))) return type.value(i)->number();
  }
  return Invalid("\"{}\" is not one of {}", Printable(text),
                 absl::StrJoin(names, ", "));
}

// POINTER=VALUE, where the value is JSON, a JSON array or a bare word.
absl::Status SetFilter(v1::PayloadFilter& filter, std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos)
    return Invalid("must read POINTER=VALUE, such as /currency=EUR");
  if (!IsUtf8(text)) return Invalid("is not UTF-8");
  filter.set_pointer(std::string(Trim(text.substr(0, equals))));
  const std::string value(Trim(text.substr(equals + 1)));
  if (absl::Status status = json::Check(value); !status.ok()) {
    if (value.empty() || value.find_first_of("[{\"") == 0) return status;
    filter.set_equals(json::Quote(value));
  } else if (!value.starts_with('[')) {
    filter.set_equals(value);
  } else {
    return json::ForEach(
        value, [&](const std::string& /*index*/, std::string_view item) {
          filter.add_one_of(std::string(item));
          return absl::OkStatus();
        });
  }
  return absl::OkStatus();
}

absl::Status Set(pb::Message& message, const Field& field,
                 std::string_view text);

absl::Status SetMessage(pb::Message& message, std::string_view text) {
  const pb::Descriptor& type = *message.GetDescriptor();
  if (&type == pb::Duration::descriptor()) {
    ASSIGN_OR_RETURN(const absl::Duration duration, ParseDuration(text));
    message.CopyFrom(
        TimeUtil::NanosecondsToDuration(absl::ToInt64Nanoseconds(duration)));
    return absl::OkStatus();
  }
  if (&type == pb::Timestamp::descriptor()) {
    ASSIGN_OR_RETURN(const absl::Time time, ParseTime(text));
    message.CopyFrom(
        TimeUtil::MicrosecondsToTimestamp(absl::ToUnixMicros(time)));
    return absl::OkStatus();
  }
  if (auto* filter = dynamic_cast<v1::PayloadFilter*>(&message))
    return SetFilter(*filter, text);

  // What remains is a pair: a header or a label and its value, or a scheme and
  // its header.
  const bool is_label =
      type.options().map_entry() && type.name() != "HeadersEntry";
  const size_t middle = text.find(is_label ? '=' : ':');
  RETURN_IF_ERROR(Set(message, *type.field(0), Trim(text.substr(0, middle))));
  if (middle != std::string_view::npos) {
    return Set(message, *type.field(1), Trim(text.substr(middle + 1)));
  }
  if (!type.options().map_entry()) return absl::OkStatus();
  return Invalid("must read \"{}\"", is_label ? "name=value" : "Name: value");
}

// Appends, if the field is repeated.
absl::Status Set(pb::Message& message, const Field& field,
                 std::string_view text) {
  using Access = pb::Reflection;
  const Access& access = *message.GetReflection();
  const auto store = [&](auto set, auto add, auto value) {
    (access.*(field.is_repeated() ? add : set))(&message, &field,
                                                std::move(value));
    return absl::OkStatus();
  };
  switch (field.cpp_type()) {
    case Field::CPPTYPE_STRING:
      if (!IsUtf8(text)) return Invalid("is not UTF-8");
      return store(&Access::SetString, &Access::AddString, std::string(text));
    case Field::CPPTYPE_BOOL:
      return store(&Access::SetBool, &Access::AddBool, text == "true");
    case Field::CPPTYPE_INT32:
      if (int number = 0; absl::SimpleAtoi(ToAbsl(text), &number)) {
        return store(&Access::SetInt32, &Access::AddInt32, number);
      }
      return Invalid("\"{}\" is not a whole number of up to nine digits",
                     Printable(text));
    case Field::CPPTYPE_INT64:
      if (int64_t number = 0; absl::SimpleAtoi(ToAbsl(text), &number)) {
        return store(&Access::SetInt64, &Access::AddInt64, number);
      }
      return Invalid("\"{}\" is not a whole number", Printable(text));
    case Field::CPPTYPE_DOUBLE:
      if (double number = 0;
          absl::SimpleAtod(ToAbsl(text), &number) && std::isfinite(number)) {
        return store(&Access::SetDouble, &Access::AddDouble, number);
      }
      return Invalid("\"{}\" is not a number such as 20 or 0.5",
                     Printable(text));
    case Field::CPPTYPE_ENUM: {
      ASSIGN_OR_RETURN(const int number, ParseEnum(*field.enum_type(), text));
      return store(&Access::SetEnumValue, &Access::AddEnumValue, number);
    }
    case Field::CPPTYPE_MESSAGE:
      return SetMessage(field.is_repeated()
                            ? *access.AddMessage(&message, &field)
                            : *access.MutableMessage(&message, &field),
                        Trim(text));
    default:
      return absl::InternalError("cannot set " + field.full_name());
  }
}

absl::Status SetPath(pb::Message& message, std::string_view path,
                     std::string_view text) {
  const size_t dot = path.find('.');
  const Field& field = *message.GetDescriptor()->FindFieldByName(
      std::string(path.substr(0, dot)));
  if (dot == std::string_view::npos) return Set(message, field, text);
  return SetPath(*message.GetReflection()->MutableMessage(&message, &field),
                 path.substr(dot + 1), text);
}

}  // namespace

absl::Status FillRequest(const Arguments& arguments, pb::Message& request) {
  for (const auto& [parameter, values] : arguments.given) {
    if (parameter.field.empty()) continue;
    for (std::string value : values) {
      if (parameter.form == Form::kPastTime) {
        ASSIGN_OR_RETURN(value, Annotate(parameter.name, PastTime(value)));
      }
      RETURN_IF_ERROR(
          Annotate(parameter.name, SetPath(request, parameter.field, value)));
    }
  }
  return absl::OkStatus();
}

void MaskGiven(const Arguments& arguments, std::string_view prefix,
               pb::FieldMask& mask) {
  for (const auto& [parameter, values] : arguments.given) {
    if (parameter.field.starts_with(prefix))
      mask.add_paths(std::string(parameter.field.substr(prefix.size())));
  }
}

absl::Status CheckNamesDiffer(const Arguments& arguments,
                              std::string_view flag) {
  std::set<std::string_view> names;
  for (const std::string_view pair : arguments.All(flag)) {
    const std::string_view name = Trim(pair.substr(0, pair.find('=')));
    if (!names.insert(name).second)
      return Invalid("{}: {} is given twice", flag, Printable(name));
  }
  return absl::OkStatus();
}

}  // namespace postern::cli
