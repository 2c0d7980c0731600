#pragma once

#include <absl/status/status.h>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/deliveries/search.h"
#include "postern/v1/delivery.pb.h"
#include "services/admin/call.h"

namespace postern::admin {

// Says where a delivery goes and its attempts went, and with what body and
// headers. Requests are not stored, so it writes them anew.
absl::Status AddRequest(db::Transaction& tx, const Call& call,
                        const deliveries::StoredDelivery& stored,
                        v1::Delivery& delivery);

}  // namespace postern::admin
