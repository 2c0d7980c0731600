#pragma once

#include <absl/status/statusor.h>

#include <string_view>

#include "libs/common/platform/db/database.h"
#include "postern/v1/key.pb.h"

namespace postern::cli {

// Gives `key` the permissions of a preset.
absl::Status Grant(std::string_view preset, v1::Key& key);

// Stores an operator's key with the name and environment of `key`. It needs no
// other key, because whoever can write to the schema is an operator already.
absl::StatusOr<v1::Key> BootstrapKey(db::Database& db, v1::Key key);

}  // namespace postern::cli
