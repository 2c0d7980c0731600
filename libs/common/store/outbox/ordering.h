#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <ranges>
#include <vector>

#include "libs/common/domain/events/stored.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"

// The events of one tenant and ordering key form an ordering group, and leave
// the outbox in its order. One that is claimed too early is parked, out of the
// relays' sight, until those before it have left. The first of a group is never
// parked.

namespace postern::outbox {

// Some outbox rows, of which only those with an ordering key matter here. They
// must outlive it.
class OrderingGroups {
 public:
  template <std::ranges::range Events>
  explicit OrderingGroups(const Events& events) {
    for (const events::Summary& event : events) {
      if (!event.ordering_key.empty()) ordered_.push_back(&event);
    }
  }

  // The two calls below need this. It comes before any other lock in a
  // transaction.
  void Lock(db::Transaction& tx) const;

  // Parks the claimed events that have some other event ahead of them, and
  // returns those.
  absl::StatusOr<std::vector<EventId>> ParkEarly(db::Transaction& tx,
                                                 int64_t claim_token) const;

  // Unparks the next events of the groups, once these have left.
  void Advance(db::Transaction& tx) const;

 private:
  template <typename Batch>
  Batch Keys() const;

  std::vector<const events::Summary*> ordered_;
};

}  // namespace postern::outbox
