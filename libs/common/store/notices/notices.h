#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/pass.h"

namespace postern::notices {

// Emits up to `limit` notices: that an endpoint has been failing for `after`,
// that its deliveries are being given up on, or that it has recovered. An email
// endpoint then gets them like any events. Only one may run at a time.
absl::StatusOr<Pass> EmitDue(db::Transaction& tx, absl::Duration after,
                             int limit);

}  // namespace postern::notices
