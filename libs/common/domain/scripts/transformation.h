#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>

#include "libs/common/platform/sandbox/frames.h"
#include "postern/internal/v1/secrets.pb.h"
#include "postern/internal/v1/transformed.pb.h"
#include "postern/v1/endpoint.pb.h"

// What a transformation may do. Nothing that a sandbox answers is trusted. An
// error is INVALID_ARGUMENT if the code is at fault, and begins
// "transformation: ".

namespace postern::scripts {

// Accepts code that is not too long, compiles and defines `handler`.
absl::Status CheckTransformation(const sandbox::Call& call,
                                 const std::string& code);

// The code of a template.
absl::StatusOr<std::string> CodeOf(v1::Endpoint::Template chat);

struct Sample {
  std::string_view type;
  std::string_view payload;
  // It has fields to redact, so nothing of this run may be shown or remembered.
  bool redacted = false;
  // Runs with the same key may see each other's globals. Empty means none may.
  std::string state_key;
};

// Runs an endpoint's transformation. Empty if it cancels the delivery.
absl::StatusOr<std::optional<internal::v1::Transformed>> Transform(
    const sandbox::Call& call, const v1::Endpoint& endpoint,
    const internal::v1::EndpointSecrets& secrets, const Sample& sample);

}  // namespace postern::scripts
