#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/wire/request.h"

// A delivery as a CloudEvent 1.0. Bodies are rendered anew for each attempt, so
// the format is frozen.

namespace postern::wire {

inline constexpr std::string_view kCloudEventType =
    "application/cloudevents+json";

// The body in the structured mode.
std::string StructuredCloudEvent(const Webhook& webhook,
                                 std::string_view environment);

// The headers in the binary mode, each as "name: value".
std::vector<std::string> CloudEventHeaders(const Webhook& webhook,
                                           std::string_view environment);

}  // namespace postern::wire
