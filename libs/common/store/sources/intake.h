#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <vector>

#include "libs/common/domain/sources/config.h"
#include "libs/common/domain/sources/row.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/outbox/dead_letters.h"

namespace postern::sources {

// What became of some rows. The rest repeated an event that is stored.
struct Intake {
  int stored = 0;
  std::vector<outbox::Refusal> dead_letters;
};

// Makes an event of each row, in order, or a dead letter if it cannot be one.
absl::StatusOr<Intake> TakeIn(db::Transaction& tx, const Config& config,
                              std::span<const Row* const> rows);

}  // namespace postern::sources
