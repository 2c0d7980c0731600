#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string_view>

namespace google::protobuf {
class FieldDescriptor;
class Message;
}  // namespace google::protobuf

namespace postern::json {

// Reads a request in Protobuf's JSON form, and refuses unknown fields. An error
// gives the path of the field and what it must be, in the terms of JSON.
//
// It is more lenient in two ways. A duration can have any unit, as in "1h". And
// a field named payload, example, schemas or context, which holds JSON text,
// can be given that JSON itself, whose bytes are kept.
absl::Status ReadMessage(std::string_view text,
                         google::protobuf::Message& message);

// What to do with a member of an object.
enum class Reading : uint8_t {
  kTyped,
  // Its field is a string that takes its JSON text.
  kRaw,
  kSkipped,
  kRefused,
};

struct Dialect {
  // The field is null if the member's name is unknown.
  Reading (*judge)(const google::protobuf::FieldDescriptor*,
                   std::string_view value);
  // Why a member is refused.
  std::string_view refusal;
};

// The same, with other rules for unknown fields, nulls and JSON text.
absl::Status ReadMessage(std::string_view text,
                         google::protobuf::Message& message,
                         const Dialect& dialect);

}  // namespace postern::json
