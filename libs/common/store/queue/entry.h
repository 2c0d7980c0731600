#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <string>

#include "libs/common/domain/events/stored.h"
#include "libs/common/domain/events/subscription.h"
#include "libs/common/domain/ids.h"
#include "libs/common/store/entry_key.h"

namespace postern::queue {

// A delivery that is still owed: one row of the queue.
struct Entry : EntryKey {
  EventId event;
  int attempts = 0;
  // Those of `attempts` that came before an explicit retry or replay. The retry
  // policy does not count them.
  int earlier_attempts = 0;
  int payload_bytes = 0;
  absl::Time queued_at;
  absl::Time due_at = absl::InfiniteFuture();
  absl::Time leased_at;
  absl::Time expires_at = absl::InfiniteFuture();
  // These two are the endpoint's wire profile, as it was at fan-out.
  bool bare_payload = false;
  bool event_id_as_id = false;
  // The event has fields to redact.
  bool redacted = false;
  bool system_event = false;
  // A hash of its event's tenant, or zero. Only an all_tenants endpoint keeps
  // it.
  int64_t tenant_hash = 0;
  // Set for an ordered delivery. Of an endpoint's entries in one group, all but
  // the one with the lowest position are blocked. Zero means the back.
  std::string ordering_group;
  int64_t group_position = 0;
};

// It is positive, like the random ids from which a lease goes round.
int64_t TenantHash(const std::string& tenant_key);

// The entry of a delivery that is queued at `now`, without its sequence.
Entry NewEntry(const events::Summary& event,
               const events::Subscription& subscription, absl::Time now);

}  // namespace postern::queue
