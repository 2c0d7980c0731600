#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/events/stored.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/event_log/search.h"
#include "postern/v1/backlog.pb.h"

namespace postern::outbox {

// The claimed events that may leave the outbox now, with no matches yet. The
// tenants' events are interleaved, so that a batch which is cut short is still
// fair. It locks their ordering groups.
absl::StatusOr<std::vector<events::Matched>> ReadClaim(
    db::Transaction& tx, int64_t claim_token, std::span<const EventId> ids);

// Takes events that ReadClaim gave out of the outbox. The check that it returns
// is ABORTED if the claim has passed to another relay.
[[nodiscard]] std::function<absl::Status()> Retire(
    db::Transaction& tx, int64_t claim_token,
    std::span<const events::Matched> relayed);

// Takes events out of the outbox and the dead letters, and returns those that
// were there.
absl::StatusOr<std::vector<EventId>> Withdraw(
    db::Transaction& tx, std::string_view environment,
    std::span<const event_log::StoredEvent> stored);

// Why an event has not been relayed.
struct Obstacle {
  // Why its last fan-out failed.
  std::string error;
  // The event at the front of its ordering group, if that is another.
  std::optional<EventId> behind;
};

absl::StatusOr<Obstacle> FindObstacle(db::Transaction& tx,
                                      std::string_view environment,
                                      const EventId& id);

// Counts the due events in a scope, as holds.h describes scopes. It reads the
// whole outbox.
absl::StatusOr<v1::Backlog> Measure(db::Transaction& tx, std::string_view scope,
                                    absl::Duration reclaim_after);

}  // namespace postern::outbox
