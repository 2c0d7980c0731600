#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <map>
#include <span>

#include "libs/common/domain/ids.h"
#include "libs/common/domain/policy/attempt.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/position.h"
#include "libs/common/store/prune.h"
#include "postern/v1/delivery.pb.h"

// The history of every delivery, and of its attempts. queue::Writer keeps it in
// step with the queue.

namespace postern::deliveries {

// Gives each endpoint that many more sequences, and returns the first of them.
// It locks their counters.
db::Later<std::map<EndpointId, int64_t>> AllocateSequences(
    db::Transaction& tx, const std::map<EndpointId, int64_t>& counts);

absl::Status EraseSequences(db::Transaction& tx,
                            std::span<const EndpointId> endpoints);

struct NewDelivery {
  Position position;
  bool bare_payload = false;
  bool event_id_as_id = false;
};

void Insert(db::Transaction& tx, std::span<const NewDelivery> deliveries);

// An attempt at a delivery, or the end of one.
struct Outcome {
  EndpointId endpoint = 0;
  int64_t sequence = 0;
  // How many attempts the delivery has had, with this one.
  int attempts = 0;
  absl::Time started_at;
  policy::Attempt attempt;
  // Unspecified if it was delivered, or if it goes on.
  v1::Delivery::ExhaustedReason reason{};
  // Its event has fields to redact, so what a transformation made of it goes
  // once it is settled.
  bool redacted = false;
};

void RecordFailures(db::Transaction& tx, std::span<const Outcome> failures);

// Marks deliveries as delivered or exhausted.
void Settle(db::Transaction& tx, std::span<const Outcome> outcomes);

absl::Status Lock(db::Transaction& tx, std::span<const Position> positions);

// Makes two backfills of one endpoint run one after the other.
absl::Status LockForBackfill(db::Transaction& tx, EndpointId endpoint);

// Makes settled deliveries unsettled again. They keep their attempts.
absl::Status Reopen(db::Transaction& tx, std::span<const Position> positions);

// Deletes deliveries with their attempts, and counts them.
absl::StatusOr<int> Erase(db::Transaction& tx,
                          std::span<const Position> positions);

absl::StatusOr<Pruned> Prune(db::Transaction& tx, const Chunk& chunk);

}  // namespace postern::deliveries
