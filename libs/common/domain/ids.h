#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "libs/common/platform/uuid.h"

namespace postern {

// Seven bytes of microseconds since 1970, then nine random ones. The database
// makes them (see new_event_id in the schema) and stores them as `uuid`.
struct EventId : Uuid {
  static absl::StatusOr<EventId> FromBytes(std::string_view bytes);
  static absl::StatusOr<EventId> Parse(std::string_view text);

  // The lowest id that an event emitted at `time` or later can have.
  static EventId FirstAt(absl::Time time);

  // A new id for an event emitted at `time`.
  static EventId At(absl::Time time);

  std::string ToString() const;

  // When the event was emitted.
  absl::Time time() const;
};

// A positive random number.
using EndpointId = int64_t;

// The event's id followed by the endpoint's, so it needs no column or index of
// its own, and a search of logs for an event's digits finds its deliveries.
struct DeliveryId {
  EventId event;
  EndpointId endpoint = 0;

  static absl::StatusOr<DeliveryId> Parse(std::string_view text);
  std::string ToString() const;
};

// The text of a numeric id: a prefix such as "ep_", then 16 hex digits.
std::string FormatId(std::string_view prefix, int64_t id);
absl::StatusOr<int64_t> ParseId(std::string_view prefix, std::string_view text);

inline constexpr std::string_view kEndpointPrefix = "ep_";
inline constexpr std::string_view kSubjectKeyPrefix = "subject_";

inline std::string FormatEndpointId(EndpointId id) {
  return FormatId(kEndpointPrefix, id);
}
inline absl::StatusOr<EndpointId> ParseEndpointId(std::string_view text) {
  return ParseId(kEndpointPrefix, text);
}

// NOT_FOUND, for an endpoint that does not exist or that the caller may not
// see.
absl::Status NoSuchEndpoint(EndpointId id);

// A positive number for an id, a claim or a lease: unique, but not a secret.
int64_t RandomId();

}  // namespace postern
