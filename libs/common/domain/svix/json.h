#pragma once

#include <absl/status/status.h>
#include <google/protobuf/message.h>

#include <string>
#include <string_view>

// The messages of postern.svix in JSON, as their fields' options describe.

namespace postern::svix {

// Refuses, by its name, a field that Postern would not honour.
absl::Status ReadRequest(std::string_view text,
                         google::protobuf::Message& message);

// Reads another server's answer, and passes over the fields that are unknown.
absl::Status ReadAnswer(std::string_view text,
                        google::protobuf::Message& message);

std::string WriteAnswer(const google::protobuf::Message& message);

}  // namespace postern::svix
