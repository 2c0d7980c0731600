#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/events/stored.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/position.h"
#include "postern/v1/history.pb.h"

namespace postern::event_log {

// A stored event, without its payload.
struct StoredEvent : events::Summary {
  v1::Event::State state{};
  absl::Time deliver_at = absl::InfinitePast();
  bool blanked = false;
  // An operator discarded it after its fan-out.
  bool recalled = false;
  // For a test event, these describe the endpoint that it was sent to. They are
  // zero once its delivery is pruned.
  int tested_kind = 0;
  bool tested_internal = false;
  // It may also carry the example of this type.
  std::string example_of;

  Position where() const { return {id}; }
};

// The events from `lowest` to before `beyond`. An empty tenant means any.
struct Range {
  std::string environment;
  std::string tenant;
  EventId lowest;
  EventId beyond;
};

// The index that a walk follows.
enum class Index : uint8_t {
  kAll,        // It has other environments' events too.
  kTenant,     // It has exactly the range.
  kUnrelayed,  // The outbox, with other environments' events, and the dead
               // letters.
  kDeadLetters,
};

// Each gives the next `limit` events after `after`. They may be outside the
// range's environment and tenant.
absl::StatusOr<std::vector<Position>> WalkNewestFirst(
    db::Transaction& tx, const Range& range, Index index,
    const std::optional<Position>& after, int limit);
absl::StatusOr<std::vector<Position>> WalkOldestFirst(
    db::Transaction& tx, const Range& range,
    const std::optional<Position>& after, int limit);

// The event of the range's tenant that has an idempotency key.
absl::StatusOr<std::optional<EventId>> FindByKey(
    db::Transaction& tx, const Range& range, std::string_view idempotency_key);

// The events that exist, in the order given.
absl::StatusOr<std::vector<StoredEvent>> Read(
    db::Transaction& tx, std::span<const Position> positions);

// The event as the API shows it, with its `redact` fields masked. Empty if it
// has just been pruned.
absl::StatusOr<std::optional<v1::Event>> Show(db::Transaction& tx,
                                              const StoredEvent& stored,
                                              bool with_payload);

}  // namespace postern::event_log
