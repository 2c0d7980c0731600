#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/events/event.h"
#include "libs/common/domain/events/stored.h"
#include "libs/common/domain/events/system_event.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"

namespace postern::event_log {

// Writes events and their outbox rows, in the order given, as postern.emit()
// does for one. It answers for each with its id, or with the id of the event
// whose idempotency key it repeats. That is ALREADY_EXISTS if the two differ,
// and INVALID_ARGUMENT if the catalogue refuses its type.
absl::StatusOr<std::vector<absl::StatusOr<EventId>>> Insert(
    db::Transaction& tx, std::span<const events::Event> events);

// Writes events that go straight to the dead letters, and so have no outbox
// rows. They must have ids, and no idempotency keys.
absl::Status InsertRefused(db::Transaction& tx,
                           std::span<const events::Event> events);

// Those of the events' ids that are in use, and whether by the same event.
absl::StatusOr<std::map<EventId, bool>> FindTaken(
    db::Transaction& tx, std::span<const events::Event> events);

// Emits system events in the transaction that did what they tell of.
absl::Status Announce(db::Transaction& tx,
                      std::span<const events::SystemEvent> announced);

// An event that is written for one endpoint, and never passes through the
// outbox.
struct DirectEvent {
  std::string payload;
  std::string ordering_key;
  // The size of what is sent, if that is not the payload.
  int sent_bytes = 0;
  // For a test event, the type whose example it carries.
  std::string example_of;
};

// Stores events for the endpoint that has `tenant_key`.
absl::StatusOr<std::vector<events::Summary>> InsertDirect(
    db::Transaction& tx, std::string_view tenant_key, std::string_view type,
    std::span<const DirectEvent> direct);

}  // namespace postern::event_log
