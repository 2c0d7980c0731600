#pragma once

#include <absl/status/status.h>

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "libs/common/domain/events/stored.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"

// The jobs that read payloads in bulk. Each holds a few MiB of them at a
// time.

namespace postern::event_log {

// A payload as it is stored, with the fields in `redact` still in it.
struct Payload {
  std::string_view text;
  std::span<const std::string> redact;
};

// Visits the events that still exist, in the order given, until one fails.
absl::Status ForEachPayload(
    db::Transaction& tx, std::span<const events::Summary* const> events,
    const std::function<absl::Status(const events::Summary&, const Payload&)>&
        visit);

// Drops the matches whose filters an event's payload does not pass. It reads
// only the payloads that are tested.
absl::Status ApplyFilters(db::Transaction& tx,
                          std::span<events::Matched> events);

// Blanks the `redact` fields of those events that have no unsettled delivery.
// Call it in the transaction that fans an event out or settles a delivery of
// it.
absl::Status BlankFinished(db::Transaction& tx, std::span<const EventId> ids);

}  // namespace postern::event_log
