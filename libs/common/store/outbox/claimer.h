#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/domain/policy/right_of_way.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/settings/settings.h"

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
  // restraint.
  bool more = false;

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
      : db_(db), settings_(settings) {}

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
  absl::Status MakeDue(db::Transaction& tx, int limit);
  absl::StatusOr<Claim> TakeIn(db::Transaction& tx, int limit,
                               const Restraint& restraint);

  db::Database& db_;
  const settings::Settings& settings_;

  std::mutex taking_;
  // Claiming and making due each go round the tenants, and go on after these.
  std::string last_tenant_;
  std::string last_due_tenant_;
  bool found_none_ = false;
};

}  // namespace postern::outbox
