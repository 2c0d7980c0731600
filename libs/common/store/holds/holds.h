#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/db/database.h"

// A hold stops all sending within a scope: a tenant key, an environment, or the
// whole installation. Statements apply holds through is_held.inc.sql.

namespace postern::holds {

inline constexpr std::string_view kWholeInstallation;

struct Hold {
  std::string scope;
  absl::Time held_at;
  std::string reason;
};

struct Created : Hold {
  // False if the scope was held already, for this reason.
  bool changed = false;
};

// Holding a scope again replaces only the reason, if one is given.
absl::StatusOr<Created> Create(db::Transaction& tx, std::string_view scope,
                               std::string_view reason);

// Returns whether there was such a hold.
absl::StatusOr<bool> Release(db::Transaction& tx, std::string_view scope);

// The holds that bear on an environment, widest first, from the scope `first`
// on.
absl::StatusOr<std::vector<Hold>> List(db::Transaction& tx,
                                       std::string_view environment,
                                       std::string_view first, int limit);

absl::StatusOr<int64_t> Count(db::Transaction& tx);

}  // namespace postern::holds
