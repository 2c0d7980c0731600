#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/entry_key.h"
#include "libs/common/store/position.h"
#include "postern/v1/delivery.pb.h"

namespace postern::deliveries {

// A stored delivery, without its attempts.
struct StoredDelivery : Position {
  // These four describe its endpoint.
  std::string tenant_key;
  int kind = 0;
  bool internal = false;
  bool endpoint_deleted = false;

  // These two are its event's. The type is empty once that is pruned.
  std::string tenant;
  std::string type;

  v1::Delivery::State state{};
  v1::Delivery::ExhaustedReason exhausted_reason{};
  int attempts = 0;
  absl::Time created_at;
  absl::Time settled_at = absl::InfiniteFuture();
  absl::Time next_attempt_at = absl::InfinitePast();
  bool bare_payload = false;
  bool event_id_as_id = false;
  // Set while it is unsettled.
  std::optional<EntryKey> entry;

  Position where() const { return *this; }
  bool In(Stage stage) const { return entry && entry->stage == stage; }
  // It borrows from this delivery.
  access::Endpoint endpoint_resource() const {
    return {tenant_key, kind, internal};
  }
};

// The deliveries that exist, in the order given.
absl::StatusOr<std::vector<StoredDelivery>> Read(
    db::Transaction& tx, std::span<const Position> positions);

// The delivery as the API shows it, with no more than its last `most_attempts`.
absl::StatusOr<v1::Delivery> Show(db::Transaction& tx,
                                  const StoredDelivery& stored,
                                  int most_attempts);

// The indexes that a walk follows. The first holds every delivery.
struct Indexes {
  bool all = true;
  bool exhausted = false;
  bool unsettled = false;
};

// One endpoint's next deliveries in order of sequence. `after` is a sequence,
// or zero for the start. It may leave out those of events before `lowest`.
absl::StatusOr<std::vector<Position>> WalkEndpoint(db::Transaction& tx,
                                                   EndpointId endpoint,
                                                   const EventId& lowest,
                                                   Indexes indexes, Order order,
                                                   int64_t after, int limit);

// The next deliveries to any endpoint, newest event first, from below `below`
// down to the event `lowest`. The unsettled ones have no such index, so the
// queue must be short.
absl::StatusOr<std::vector<Position>> WalkByEvent(db::Transaction& tx,
                                                  const EventId& lowest,
                                                  const Position& below,
                                                  Indexes indexes, int limit);

// The same for the deliveries of one tenant's events. An event that has none
// gives a position with no endpoint.
absl::StatusOr<std::vector<Position>> WalkTenant(
    db::Transaction& tx, std::string_view environment, std::string_view tenant,
    const EventId& lowest, const Position& below, int limit);

// The deliveries that one endpoint has of some events.
absl::StatusOr<std::vector<Position>> Locate(db::Transaction& tx,
                                             std::span<const Position> events,
                                             EndpointId endpoint);

// These two give any `limit` deliveries: of some events, and to one tenant's
// endpoints.
absl::StatusOr<std::vector<Position>> FindOfEvents(
    db::Transaction& tx, std::span<const Position> events, int limit);
absl::StatusOr<std::vector<Position>> FindOfTenant(db::Transaction& tx,
                                                   std::string_view tenant_key,
                                                   int limit);

struct Tally {
  int64_t delivered = 0;
  // These two are owed.
  int64_t untried = 0;
  int64_t tried = 0;
  // These two are exhausted.
  int64_t failed = 0;
  int64_t discarded = 0;
};

// Counts the deliveries that were written for an endpoint in a period.
// FAILED_PRECONDITION, at once, if there are over `most`.
absl::StatusOr<Tally> Count(db::Transaction& tx, EndpointId endpoint,
                            absl::Time since, absl::Time until, int64_t most);

}  // namespace postern::deliveries
