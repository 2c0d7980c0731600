#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <string>
#include <string_view>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/prune.h"

namespace postern::nonces {

// A value that a receiver accepts only once.
struct Nonce {
  std::string tenant_key;
  std::string_view scope;
  std::string_view value;
};

// False if it was accepted before. If an open transaction has accepted it, this
// waits for up to `patience` to see whether that commits.
absl::StatusOr<bool> Accept(db::Database& db, const Nonce& nonce,
                            absl::Duration patience);

absl::StatusOr<bool> Seen(db::Database& db, const Nonce& nonce);

absl::StatusOr<Pruned> Prune(db::Transaction& tx, const Chunk& chunk);

}  // namespace postern::nonces
