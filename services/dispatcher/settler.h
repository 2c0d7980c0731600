#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "libs/common/domain/kinds/kind.h"
#include "libs/common/domain/policy/endpoint_state.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/entry_key.h"
#include "libs/common/store/queue/entry.h"
#include "libs/common/store/queue/writer.h"
#include "libs/common/store/usage/traffic.h"

namespace postern::dispatcher {

// What came of a lease.
enum class Ending : uint8_t { kDelivered, kFailed, kRefused, kReturned };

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
  Settler(db::Database& db, const policy::Policy& defaults);

  struct Result {
    // For each key, whether its lease was current.
    std::vector<bool> applied;
    // Whether any of their endpoints has more to send.
    bool more = false;
  };

  // Puts the entry of one key back, or settles it.
  using Apply = std::function<Ending(size_t key, queue::Entry, queue::Writer&,
                                     absl::Time now)>;

  // Calls `apply`, in order, for each key whose lease is current and whose
  // endpoint passes `may`.
  absl::StatusOr<Result> Settle(
      std::span<const EntryKey> keys,
      const std::function<bool(const policy::EndpointState&)>& may,
      const Apply& apply);

  absl::Status FlushTraffic() { return traffic_.Flush(db_); }

 private:
  db::Database& db_;
  const policy::Policy& defaults_;
  usage::TrafficCounter traffic_;
};

}  // namespace postern::dispatcher
