#pragma once

#include <absl/status/status.h>
#include <google/protobuf/field_mask.pb.h>
#include <google/protobuf/message.h>

#include <string>

namespace postern::admin {

// Copies the fields that `mask` names from `given` to `stored`. `settable`
// lists those that it may name, between commas, and an empty mask means all of
// them.
absl::Status ApplyMask(const google::protobuf::Message& given,
                       const google::protobuf::FieldMask& mask,
                       const std::string& settable,
                       google::protobuf::Message& stored);

}  // namespace postern::admin
