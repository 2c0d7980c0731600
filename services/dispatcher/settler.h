#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/domain/kinds/kind.h"
#include "libs/common/domain/policy/endpoint_state.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/entry_key.h"
#include "libs/common/store/queue/entry.h"
#include "libs/common/store/queue/writer.h"
#include "libs/common/store/usage/traffic.h"
#include "services/dispatcher/waiting_senders.h"

namespace postern::dispatcher {

// What came of a lease.
enum class Ending : uint8_t {
  kDelivered,
  kFailed,
  kRefused,
  kReturned,
  kCancelled
};

// A response may repeat what it was sent, so it is dropped if the event has
// fields to redact.
inline bool KeepsResponse(const kinds::Kind& kind, bool redacted) {
  return kind.keeps_responses && !redacted;
}

// Ends the leases of senders and listeners, and counts how they ended.
// Thread-safe; the arguments must outlive it.
class Settler {
 public:
  // Starts the metrics at zero, so that a first failure shows as an increase.
  Settler(db::Database& db, const policy::Policy& defaults,
          WaitingSenders& senders);

  struct Result {
    // For each key, whether its lease was current.
    std::vector<bool> applied;
    // The endpoints that have keys which must be given again.
    std::set<EndpointId> deferred;
  };

  // Puts the entry of one key back, or settles it.
  using Apply = std::function<Ending(size_t key, queue::Entry, queue::Writer&,
                                     absl::Time now)>;

  using May = std::function<bool(const policy::EndpointState&)>;

  // Calls `apply`, in order, for each key whose lease is current and whose
  // endpoint passes `may`. It does all of that or none.
  absl::StatusOr<Result> Settle(std::span<const EntryKey> keys, const May& may,
                                const Apply& apply);

  // The same for a batch that many tenants share. It defers an endpoint that
  // stays locked for `lock_wait`, or has an outcome that the database refuses.
  absl::StatusOr<Result> SettleOrDefer(std::span<const EntryKey> keys,
                                       const May& may, const Apply& apply,
                                       absl::Duration lock_wait);

  absl::Status FlushTraffic() { return traffic_.Flush(db_); }

 private:
  struct Call;

  // Settles some of a call's keys in one transaction, and returns the endpoints
  // that it passed over.
  absl::StatusOr<std::set<EndpointId>> SettlePart(
      const Call& call, std::span<const EntryKey> part, db::IfLocked if_locked,
      Result& result);

  db::Database& db_;
  const policy::Policy& defaults_;
  WaitingSenders& senders_;
  usage::TrafficCounter traffic_;
};

}  // namespace postern::dispatcher
