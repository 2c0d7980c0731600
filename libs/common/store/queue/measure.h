#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/position.h"
#include "postern/v1/backlog.pb.h"

// Looks at the queue without locking it. A scope is as holds.h describes it.

namespace postern::queue {

// It reads endpoints' counts, so it costs the same however long the queue is.
absl::StatusOr<v1::DeliveryBacklog> Measure(db::Transaction& tx,
                                            std::string_view scope);

// NOT_FOUND if `scope` has no such endpoint.
absl::StatusOr<v1::DeliveryBacklog> MeasureEndpoint(db::Transaction& tx,
                                                    std::string_view scope,
                                                    EndpointId endpoint);

struct Survey {
  int64_t open_breakers = 0;
  // When the earliest retry is due or the earliest lease ends.
  std::optional<absl::Time> next_due;
  bool any_critical = false;
  // The critical endpoint with the oldest delivery, and when that was queued.
  EndpointId critical = 0;
  std::optional<absl::Time> critical_since;
};

absl::StatusOr<Survey> TakeSurvey(db::Transaction& tx);

// Whether the whole queue has fewer entries than `limit`.
absl::StatusOr<bool> IsShorterThan(db::Transaction& tx, int limit);

// The delivery that a blocked one waits for.
absl::StatusOr<std::optional<DeliveryId>> FindAhead(db::Transaction& tx,
                                                    const Position& blocked);

}  // namespace postern::queue
