#pragma once

#include <absl/status/statusor.h>

#include <string_view>

#include "libs/common/platform/db/database.h"
#include "postern/v1/endpoint.pb.h"

// What an environment's new endpoints get.

namespace postern::endpoints {

absl::StatusOr<v1::EndpointDefaults> ReadDefaults(db::Transaction& tx,
                                                  std::string_view environment);

absl::Status WriteDefaults(db::Transaction& tx, std::string_view environment,
                           const v1::EndpointDefaults& defaults);

}  // namespace postern::endpoints
