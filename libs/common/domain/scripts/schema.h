#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>
#include <string_view>

#include "libs/common/platform/sandbox/frames.h"

namespace postern::scripts {

// Accepts a JSON Schema that can be used. A refusal begins "schema: ".
absl::Status CheckSchema(const sandbox::Call& call, const std::string& schema);

// The pointer and the rule that a payload breaks, or empty if it fits. It tells
// nothing of what is inside a field in `redact`. A payload that cannot be
// checked within the sandbox's limits does not fit.
absl::StatusOr<std::string> FindViolation(const sandbox::Call& call,
                                          const std::string& schema,
                                          std::string_view payload,
                                          std::span<const std::string> redact);

}  // namespace postern::scripts
