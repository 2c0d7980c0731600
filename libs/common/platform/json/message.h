#pragma once

#include <absl/status/status.h>

#include <string_view>

namespace google::protobuf {
class Message;
}

namespace postern::json {

// Reads a request in Protobuf's JSON form, and refuses unknown fields. An error
// gives the path of the field and what it must be, in the terms of JSON.
//
// It is more lenient in two ways. A duration can have any unit, as in "1h". And
// a field named payload, example or context, which holds JSON text, can be
// given that JSON itself, whose bytes are kept.
absl::Status ReadMessage(std::string_view text,
                         google::protobuf::Message& message);

}  // namespace postern::json
