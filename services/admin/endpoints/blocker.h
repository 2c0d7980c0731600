#pragma once

#include <absl/time/time.h>

#include <optional>

#include "libs/common/store/endpoints/endpoints.h"
#include "postern/v1/delivery.pb.h"

namespace postern::admin {

// Why nothing can be sent to an endpoint now, as the API says it.
std::optional<v1::Blocker> BlockerOf(const endpoints::Record& record,
                                     absl::Time now);

}  // namespace postern::admin
