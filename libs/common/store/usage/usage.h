#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/events/stored.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/prune.h"
#include "postern/v1/usage.pb.h"

// How many events each tenant sent, and how many deliveries they made, by UTC
// day and type.

namespace postern::usage {

// Counts events as they are fanned out, and their deliveries.
void CountRelayed(db::Transaction& tx, std::span<const events::Matched> events);

// Counts only the deliveries, since these events were counted when they were
// relayed.
void CountBackfilled(db::Transaction& tx,
                     std::span<const events::Matched> events);

// A day is given as its first moment. An empty tenant or pattern means any.
struct Query {
  std::string_view environment;
  std::string_view tenant;
  std::string_view type_pattern;
  absl::Time first_day;
  absl::Time last_day;
  // The row to start after.
  absl::Time after_day;
  std::string_view after_tenant;
  std::string_view after_type;
  int limit = 0;
};

absl::StatusOr<std::vector<v1::Usage>> List(db::Transaction& tx,
                                            const Query& query);

// The first `limit` types after `after` that an environment's hosts have
// emitted, with their counts. A `name` that is not empty picks one.
absl::StatusOr<std::map<std::string, int64_t>> CountByType(
    db::Transaction& tx, std::string_view environment, std::string_view after,
    std::string_view name, int limit);

// Adds up one more day that has ended, so that CountByType need not read each
// tenant's counts for it. Returns whether it did. Any replica may call it.
absl::StatusOr<bool> TotalNextDay(db::Transaction& tx);

absl::StatusOr<Pruned> Prune(db::Transaction& tx, const Chunk& chunk);

}  // namespace postern::usage
