#pragma once

#include <absl/status/status.h>

#include <string_view>

#include "postern/v1/catalog.pb.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::events {

// Whether `type` is 1 to 255 of A-Za-z0-9_.:/-
bool IsTypeName(std::string_view type);

// Whether `type` is the type of a system event, which only Postern may emit.
inline bool IsSystemType(std::string_view type) {
  return type.starts_with("postern.");
}

// Accepts a type that a host may emit.
absl::Status CheckHostType(std::string_view type);

inline constexpr size_t kMostCatalogued = 2'000;
inline constexpr size_t kExampleBytes = 16 << 10;

// Accepts an entry of the catalogue. An error names the field.
absl::Status CheckCatalogued(const v1::EventType& type);

// Events of these two types are written for one endpoint, and no pattern
// matches them.
inline constexpr std::string_view kTestEventType = "postern.endpoint.test";
inline constexpr std::string_view kAuditEventType = "postern.audit.entries";

inline bool IsDirectType(std::string_view type) {
  return type == kTestEventType || type == kAuditEventType;
}

// The dead letter that keeps a source's row which is no valid event.
inline constexpr std::string_view kInvalidRowType =
    "postern.source.invalid_row";

// Accepts a type, a prefix such as `invoice.*`, or `*`.
absl::Status CheckTypePattern(std::string_view pattern);

// Trims an endpoint's patterns, and accepts them.
absl::Status TidyTypePatterns(v1::Endpoint& endpoint);

// `*` leaves out system events.
bool TypeMatches(std::string_view pattern, std::string_view type);

}  // namespace postern::events
