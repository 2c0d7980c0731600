#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/event_log/search.h"
#include "libs/common/store/position.h"

// What fan-out learns from events' payloads, and the searches that use an
// index.

namespace postern::event_log {

struct Finding {
  EventId id;
  // Empty if it fits its schema.
  std::string violation;
  std::vector<int64_t> terms;
};

absl::Status RecordFindings(db::Transaction& tx,
                            std::span<const Finding> findings);

absl::Status ClearViolation(db::Transaction& tx, const EventId& id);

// These two walk as WalkNewestFirst does.
absl::StatusOr<std::vector<Position>> WalkByValue(
    db::Transaction& tx, const Range& range, std::string_view value,
    const std::optional<Position>& after, int limit);
absl::StatusOr<std::vector<Position>> WalkByKey(
    db::Transaction& tx, const Range& range, std::string_view idempotency_key,
    const std::optional<Position>& after, int limit);

}  // namespace postern::event_log
