#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string_view>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/position.h"
#include "libs/common/store/prune.h"

namespace postern::event_log {

// Keeps events from being blanked or pruned. Read them only after this.
absl::Status Lock(db::Transaction& tx, std::span<const Position> positions);

// Records that an operator took events out of the outbox or the dead letters.
absl::Status MarkDiscarded(db::Transaction& tx, std::span<const EventId> ids);

// Records that an operator discarded events that had been fanned out.
// It counts those that were not marked before.
absl::StatusOr<int> MarkRecalled(db::Transaction& tx,
                                 std::span<const EventId> ids);

// What is left of an erased payload.
inline constexpr std::string_view kErasedPayload = R"({"expired":true})";

// The event must be locked. ABORTED if anything is owed for it.
absl::Status ErasePayload(db::Transaction& tx, const EventId& id);

// Deletes those of the events that nothing refers to any more, and counts them.
absl::StatusOr<int> Erase(db::Transaction& tx, std::string_view environment,
                          std::span<const Position> positions);

// An event is in use until it has left the outbox and its deliveries have
// settled.
absl::StatusOr<Pruned> Prune(db::Transaction& tx, const Chunk& chunk);

}  // namespace postern::event_log
