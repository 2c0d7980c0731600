#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"

// What the owner of a table gives to store/retention, so that the table can be
// pruned.

namespace postern {

// The last key that a walk through a table has passed. Each table uses the
// parts that it needs.
struct WalkKey {
  EventId event;
  int64_t number = 0;
};

// One transaction's share of a walk.
struct Chunk {
  WalkKey after;
  // Rows that have been out of use since before this are deleted.
  absl::Time cutoff;
  // The most rows to look at, whether or not they can be deleted.
  int size = 0;
  bool dry_run = false;
};

struct Pruned {
  int64_t deleted = 0;
  // Whether the walk goes on, after `last`.
  bool more = false;
  WalkKey last;
};

// Prunes a chunk of a table that one statement walks by a number.
template <typename Sql>
absl::StatusOr<Pruned> PruneByNumber(db::Transaction& tx, const Chunk& chunk) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(Sql{.after = chunk.after.number,
                                                 .cutoff = chunk.cutoff,
                                                 .deletes = !chunk.dry_run,
                                                 .limit = chunk.size}));
  if (rows.empty()) return Pruned();
  return Pruned{rows[0].deleted, rows[0].more, {.number = rows[0].last}};
}

}  // namespace postern
