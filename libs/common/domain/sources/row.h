#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <optional>
#include <string>
#include <string_view>

#include "libs/common/domain/events/event.h"
#include "libs/common/domain/ids.h"
#include "libs/common/domain/sources/config.h"
#include "libs/common/domain/sources/layout.h"

// Turns a source's rows into events. Nothing in a row is trusted.

namespace postern::sources {

// The text of each field. NULL reads as empty.
struct Row : ByField<std::string> {
  // Changes if a host changes the row. Only its dialect knows what it is.
  std::string version;
};

inline constexpr size_t kReceiptBytes = 16;

// What tells that a row has been stored. It covers the content too, so that a
// new row which is given an old one's id is not taken for it.
std::string ReceiptOf(const Row& row);

// When the row was written, if it tells.
std::optional<absl::Time> WrittenAt(const Row& row);

// Checks a row as Emit checks an event. The event borrows its payload from
// `row`, and has no id yet.
absl::StatusOr<events::Event> ToEvent(const Row& row, const Config& config);

// Accepts the id that a source gave an event.
absl::StatusOr<EventId> CheckEventId(std::string_view text, absl::Time now);

// The payload that keeps the text of a row which is no event, and the event
// that carries it. Where the row has fields to redact, all of its payload is.
std::string KeepText(const Row& row, const Config& config);
events::Event InvalidRowEvent(const Row& row, const Config& config,
                              std::string_view kept, bool catalog_redacts);

// The environment that a row is kept in.
std::string EnvironmentOf(const Row& row, const Config& config);

}  // namespace postern::sources
