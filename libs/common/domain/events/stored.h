#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <string>
#include <vector>

#include "libs/common/domain/events/channels.h"
#include "libs/common/domain/events/subscription.h"
#include "libs/common/domain/ids.h"

namespace postern::events {

// What fan-out needs to know of an event that is stored.
struct Summary {
  EventId id;
  std::string tenant_key;
  std::string ordering_key;
  std::string type;
  absl::Time expires_at = absl::InfiniteFuture();
  int payload_bytes = 0;
  // It has fields to redact.
  bool redacted = false;
  // Its position in the outbox, while it is there.
  int64_t position = 0;
  Channels channels;
  // Its type has a schema to check or values to index. Only a claim says.
  bool has_rules = false;
};

// An event, and the endpoints that are to get it.
struct Matched : Summary {
  std::vector<const Subscription*> matches;
};

}  // namespace postern::events
