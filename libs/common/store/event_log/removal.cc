#include "libs/common/store/event_log/removal.h"

#include <cstdint>
#include <vector>

#include "libs/common/platform/status.h"
#include "libs/common/store/event_log/sql.h"

namespace postern::event_log {
namespace {

// Deleting a payload takes time in proportion to its stored size.
constexpr int64_t kPrunedBytes = 32 << 20;

}  // namespace

absl::Status Lock(db::Transaction& tx, std::span<const Position> positions) {
  return tx.Execute(sql::EventLock{.ids = {positions, &Position::event}});
}

absl::Status MarkDiscarded(db::Transaction& tx, std::span<const EventId> ids) {
  return tx.Execute(sql::EventMarkDiscarded{.ids = ids});
}

absl::StatusOr<int> MarkRecalled(db::Transaction& tx,
                                 std::span<const EventId> ids) {
  ASSIGN_OR_RETURN(const auto marked,
                   tx.Query(sql::EventMarkRecalled{.ids = ids}));
  return marked.size();
}

absl::Status ErasePayload(db::Transaction& tx, const EventId& id) {
  ASSIGN_OR_RETURN(
      const auto erased,
      tx.Query(sql::EventErasePayload{.id = id, .remains = kErasedPayload}));
  if (!erased.empty())
    return tx.Execute(sql::TermDelete{.ids = std::span(&id, 1)});
  return absl::AbortedError("the event was queued again meanwhile; try again");
}

absl::StatusOr<int> Erase(db::Transaction& tx, std::string_view environment,
                          std::span<const Position> positions) {
  RETURN_IF_ERROR(Lock(tx, positions));
  ASSIGN_OR_RETURN(
      const std::vector<EventId> erased,
      tx.QueryColumn(sql::EventErase{.environment = environment,
                                     .ids = {positions, &Position::event}}));
  RETURN_IF_ERROR(tx.Execute(sql::TermDelete{.ids = erased}));
  return erased.size();
}

absl::StatusOr<Pruned> Prune(db::Transaction& tx, const Chunk& chunk) {
  // No event is older than its id says, so the walk can end at the cutoff.
  ASSIGN_OR_RETURN(
      const auto walked,
      tx.Query(sql::EventWalkOld{.after = chunk.after.event,
                                 .before = EventId::FirstAt(chunk.cutoff),
                                 .cutoff = chunk.cutoff,
                                 .max_bytes = kPrunedBytes,
                                 .max_rows = chunk.size}));
  if (walked.empty()) return Pruned();
  std::vector<EventId> old;
  for (const auto& event : walked) {
    if (event.is_old) old.push_back(event.id);
  }

  // A retry or a replay locks the event's row. Taking that lock in a statement
  // of its own lets the next one see what the last holder did.
  if (!chunk.dry_run) {
    ASSIGN_OR_RETURN(old, tx.QueryColumn(sql::EventTryLock{.ids = old}));
  }
  ASSIGN_OR_RETURN(
      const std::vector<EventId> dead,
      tx.QueryColumn(sql::EventFindDead{.cutoff = chunk.cutoff, .ids = old}));
  if (!chunk.dry_run) {
    RETURN_IF_ERROR(tx.Execute(sql::EventDelete{.ids = dead}));
    RETURN_IF_ERROR(tx.Execute(
        sql::TermPrune{.after = chunk.after.event, .last = walked.back().id}));
  }
  return Pruned{
      std::ssize(dead), walked.back().ends_chunk, {.event = walked.back().id}};
}

}  // namespace postern::event_log
