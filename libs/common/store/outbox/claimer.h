#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/domain/policy/right_of_way.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/store/outbox/low_water.h"

namespace postern::outbox {

inline constexpr absl::Duration kPostponement = absl::Seconds(3);

// Events that one relay owns, until `reclaim_after` has passed.
struct Claim {
  int64_t token = 0;
  // The oldest comes first.
  std::vector<EventId> events;
  // The same events, by tenant key.
  std::map<std::string, std::vector<EventId>> by_tenant;
  // False if there was surely nothing else to claim, but of tenants under
  // restraint or in another relay's hands.
  bool more = false;
  // About how many events have been emitted since this relay's last claim,
  // whichever relays took them.
  int64_t emitted = 0;

  // Moves the first `most` of one tenant's events into a claim of their own.
  // The tenant leaves `by_tenant`.
  Claim Extract(const std::string& tenant_key, size_t most = SIZE_MAX);
};

// The tenants that do not get their full share of a claim.
struct Restraint {
  // These get a few events.
  policy::Tenants yielding;
  // These get none.
  policy::Tenants skipped;
};

// The relay's view of the outbox. Thread-safe; the arguments must outlive it.
class Claimer {
 public:
  Claimer(db::Database& db, const settings::Settings& settings)
      : db_(db), settings_(settings), low_water_(db) {}

  // For the caller to raise and check.
  LowWater& low_water() { return low_water_; }

  // Claims up to `limit` events. It goes round the tenants, from one call to
  // the next.
  absl::StatusOr<Claim> Take(int limit, const Restraint& restraint);

  // Gives back whatever the claim still holds, and counts no attempt.
  absl::Status Release(const Claim& claim);

  // The same, but the events then stay out of the way for kPostponement.
  absl::Status Postpone(const Claim& claim, std::string_view error);

  // Counts a failed fan-out against an event. True if that made it a dead
  // letter.
  absl::StatusOr<bool> Fail(const Claim& claim, EventId event,
                            std::string_view error);

 private:
  absl::StatusOr<Claim> TakeNext(int limit, const Restraint& restraint);
  absl::Status MakeDueByTenant(db::Transaction& tx);

  db::Database& db_;
  const settings::Settings& settings_;
  LowWater low_water_;

  std::mutex taking_;
  // Claiming and making due each go round the tenants, and go on after these.
  std::string last_tenant_;
  std::string last_due_tenant_;
  std::optional<int64_t> highest_position_;
  bool more_are_due_ = false;
  bool found_none_ = false;
};

}  // namespace postern::outbox
