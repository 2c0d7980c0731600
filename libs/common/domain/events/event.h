#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/events/channels.h"
#include "libs/common/domain/ids.h"
#include "postern/v1/event.pb.h"

namespace postern::events {

inline constexpr size_t kMaxPayloadBytes = 1 << 20;

// An event that is yet to be stored. Empty text means absent. The payload is
// borrowed.
struct Event {
  std::string environment;
  std::string tenant;
  std::string type;
  std::string_view payload;
  std::string idempotency_key;
  std::string ordering_key;
  std::optional<absl::Time> deliver_at;
  std::optional<absl::Time> expires_at;
  std::vector<std::string> redact;
  std::string traceparent;
  Channels channels;
  // If this is set, a repeat of its idempotency key must have the same.
  std::string call;
  // The source that it comes from, and the id that it got there or on the way.
  // Without one it gets an id as it is stored.
  std::string source;
  EventId id;
};

// The event borrows the request's payload.
Event FromRequest(const v1::EmitRequest& request,
                  const std::string& environment);

// The idempotency key of an event that has none of its own, from the digest of
// its call's.
std::string KeyOfCall(std::string_view identity);
bool IsKeyOfCall(std::string_view idempotency_key);

// A traceparent header as W3C Trace Context says to pass it on: in version 00,
// or empty if it is invalid.
std::string TraceContext(std::string_view header);

// Accepts a list of fields to redact.
absl::Status CheckRedact(const std::vector<std::string>& pointers);

// Accepts what postern.emit() accepts. An error names the field.
absl::Status CheckEvent(const Event& event);

// What CheckEvent asks of the payload.
absl::Status CheckPayload(std::string_view payload);

}  // namespace postern::events
