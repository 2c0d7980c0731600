#pragma once

#include "libs/common/store/dialects/source.h"

namespace postern::dialects {

absl::StatusOr<std::unique_ptr<Source>> OpenMysql(const sources::Config& config,
                                                  absl::Duration timeout);

}  // namespace postern::dialects
