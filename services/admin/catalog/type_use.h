#pragma once

#include <absl/status/status.h>

#include <map>
#include <string>

#include "libs/common/platform/db/database.h"
#include "postern/v1/catalog.pb.h"

namespace postern::admin {

using TypesByName = std::map<std::string, v1::EventType>;

// Adds to the catalogued `types` up to `limit` emitted ones that `request`
// covers, and fills in the `use` of the first `limit` of them all.
absl::Status AddUse(db::Transaction& tx, const std::string& environment,
                    const v1::ListTypesRequest& request, int limit,
                    TypesByName& types);

}  // namespace postern::admin
