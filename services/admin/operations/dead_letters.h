#pragma once

#include <absl/status/statusor.h>

#include "postern/v1/dead_letter.pb.h"
#include "services/admin/call.h"

// The calls of postern.v1.DeadLetterService.

namespace postern::admin {

absl::StatusOr<v1::ListDeadLettersResponse> ListDeadLetters(
    const Call& call, const v1::ListDeadLettersRequest& request);
absl::StatusOr<v1::RequeueDeadLetterResponse> RequeueDeadLetter(
    const Call& call, const v1::RequeueDeadLetterRequest& request);

}  // namespace postern::admin
