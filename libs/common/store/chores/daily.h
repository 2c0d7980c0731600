#pragma once

#include <absl/status/statusor.h>

#include <string_view>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/store/pass.h"

// Each of these takes one step of a run that is due once `prune_time` has
// passed since the last one ended, or else `at_once`. How far the run has come
// is stored with each step, so any replica can take the next. Call them through
// RunExclusively.

namespace postern::chores {

inline constexpr std::string_view kPruneChore = "prune";
inline constexpr std::string_view kCheckpointChore = "audit_checkpoints";

absl::StatusOr<Pass> PruneDaily(db::Transaction& tx,
                                const settings::Settings& settings,
                                bool at_once);
absl::StatusOr<Pass> CheckpointDaily(db::Transaction& tx,
                                     const settings::Settings& settings,
                                     bool at_once);

}  // namespace postern::chores
