#pragma once

#include <absl/status/status.h>
#include <google/protobuf/message.h>
#include <google/protobuf/util/json_util.h>

#include <string>
#include <string_view>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern {

enum class Defaults : bool { kOmit, kShow };

// One line, with the protos' own field names. Its times must be in range.
inline std::string ToJson(const google::protobuf::Message& message,
                          Defaults defaults = Defaults::kOmit) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = defaults == Defaults::kShow;
  std::string json;
  return google::protobuf::util::MessageToJsonString(message, &json, options)
                 .ok()
             ? json
             : "";
}

// Refuses unknown fields. Untrusted text should pass json::Check first, since
// this parser accepts more than JSON.
inline absl::Status FromJson(std::string_view json,
                             google::protobuf::Message& message) {
  google::protobuf::util::JsonParseOptions options;
  options.case_insensitive_enum_parsing = true;
  const auto status = google::protobuf::util::JsonStringToMessage(
      {json.data(), json.size()}, &message, options);
  if (status.ok()) return absl::OkStatus();
  const std::string cause = status.message().ToString();
  return Invalid("{}",
                 Printable(cause.substr(cause.starts_with(": ") ? 2 : 0), 500));
}

}  // namespace postern
