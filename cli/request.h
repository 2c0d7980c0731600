#pragma once

#include <absl/status/status.h>

#include "cli/command.h"

namespace google::protobuf {
class FieldMask;
class Message;
}  // namespace google::protobuf

namespace postern::cli {

// Sets the field that each argument names, reading its text by the field's
// type. An error names the argument.
absl::Status FillRequest(const Arguments& arguments,
                         google::protobuf::Message& request);

// Names in `mask` each field under `prefix` that was given. The resource's own
// name always is, so the mask is never empty, which would mean every field.
void MaskGiven(const Arguments& arguments, std::string_view prefix,
               google::protobuf::FieldMask& mask);

// Refuses a flag of the form NAME=VALUE that has one name twice. A map would
// keep only one of the values, so the service could not notice.
absl::Status CheckNamesDiffer(const Arguments& arguments,
                              std::string_view flag);

}  // namespace postern::cli
