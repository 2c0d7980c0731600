#pragma once

#include <absl/time/time.h>

#include "libs/common/domain/policy/attempt.h"
#include "postern/internal/v1/lease.pb.h"

namespace postern::kinds {

// What an outcome means, unless its kind knows better. Any 2xx is a success,
// and so is an acknowledgement. Whatever a receiver or a sender has put in
// `outcome`, the result can be stored. It borrows the response.
policy::Attempt Interpret(const internal::v1::Outcome& outcome, absl::Time now);

}  // namespace postern::kinds
