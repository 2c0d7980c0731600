#pragma once

#include <absl/status/statusor.h>

#include <optional>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/deliveries/search.h"
#include "postern/v1/delivery.pb.h"
#include "services/admin/call.h"

namespace postern::admin {

// Why nothing can be sent to an endpoint now, if that is so.
absl::StatusOr<std::optional<v1::Blocker>> ReadBlocker(db::Transaction& tx,
                                                       const Call& call,
                                                       EndpointId endpoint);

// ShowDelivery, with the delivery's `blocker`.
absl::StatusOr<v1::Delivery> ShowWithBlocker(
    db::Transaction& tx, const Call& call,
    const deliveries::StoredDelivery& stored);

}  // namespace postern::admin
