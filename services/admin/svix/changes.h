#pragma once

#include <absl/status/statusor.h>
#include <absl/time/clock.h>
#include <google/protobuf/field_mask.pb.h>

#include <algorithm>
#include <span>

#include "libs/common/platform/status.h"
#include "services/admin/call.h"

namespace postern::admin {

// A field of a Svix body, and the path of the field that it sets in Postern.
struct Counterpart {
  const char* svix;
  const char* path;
};

// A PUT sets every field, and a PATCH those that its body has.
google::protobuf::FieldMask MaskFor(const auto& request,
                                    std::span<const Counterpart> fields) {
  google::protobuf::FieldMask mask;
  for (const auto& [name, path] : fields) {
    bool given = std::ranges::count(mask.paths(), path) == 0;
    if constexpr (requires { request.given(); })
      given &= std::ranges::count(request.given(), name) > 0;
    if (given) mask.add_paths(path);
  }
  return mask;
}

// Runs all of a job's steps, since Svix's routes have no token to resume with.
// It stops before the gateway would give up on the call.
template <typename Request, typename Response>
absl::Status RunAllSteps(const Call& call,
                         absl::StatusOr<Response> (*step)(const Call&,
                                                          const Request&),
                         Request request) {
  const absl::Time deadline = absl::Now() + absl::Seconds(50);
  while (absl::Now() < deadline) {
    ASSIGN_OR_RETURN(const Response response, step(call, request));
    if (response.resume_token().empty()) return absl::OkStatus();
    request.set_resume_token(response.resume_token());
  }
  return absl::UnavailableError(
      "this is partly done; make the call anew to go on with it");
}

}  // namespace postern::admin
