#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/position.h"
#include "libs/common/store/prune.h"
#include "postern/v1/key.pb.h"

namespace postern::api_keys {

inline constexpr std::string_view kKeyPrefix = "key_";

// Stores a key with the name, environment, tenant, permissions, expiry and
// `portal` of `wanted`. The result holds the only copy of its secret.
absl::StatusOr<v1::Key> Create(db::Transaction& tx, const v1::Key& wanted);

// The working keys whose secrets have these hashes, by hash.
absl::StatusOr<std::map<std::string, v1::Key>> FindByHashes(
    db::Database& db, std::span<const std::string> hashes);

absl::StatusOr<std::optional<v1::Key>> Read(db::Transaction& tx, int64_t id);

// Oldest first, without portals' tokens. An empty tenant means any.
absl::StatusOr<std::vector<v1::Key>> List(db::Transaction& tx,
                                          std::string_view environment,
                                          std::string_view tenant,
                                          const Bookmark& after, int limit);

absl::StatusOr<std::optional<v1::Key>> Revoke(db::Transaction& tx, int64_t id);

// Revokes all of a tenant's keys and portal links, and counts them.
absl::StatusOr<int> RevokeTenant(db::Transaction& tx,
                                 std::string_view environment,
                                 std::string_view tenant);

absl::StatusOr<Pruned> Prune(db::Transaction& tx, const Chunk& chunk);

}  // namespace postern::api_keys
