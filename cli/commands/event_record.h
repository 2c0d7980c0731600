#pragma once

#include <absl/status/statusor.h>

#include <string_view>

#include "postern/v1/event.pb.h"

namespace postern::cli {

// Reads an event from a checked JSON object of a file.
absl::StatusOr<v1::EmitRequest> ParseEvent(std::string_view line);

// Applies the relay's rules, but for those that need its database.
absl::Status CheckOffline(const v1::EmitRequest& request);

}  // namespace postern::cli
