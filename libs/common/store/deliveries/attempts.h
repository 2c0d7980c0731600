#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/position.h"
#include "postern/v1/delivery.pb.h"

namespace postern::deliveries {

// Up to `most` of a delivery's attempts, oldest first, up to the number `last`.
absl::StatusOr<std::vector<v1::Attempt>> ReadAttempts(db::Transaction& tx,
                                                      const Position& delivery,
                                                      int last, int most);

// What a search needs to know of an attempt.
struct AttemptSummary {
  absl::Time started_at;
  EndpointId endpoint = 0;
  int64_t sequence = 0;
  int number = 0;
  int status_code = 0;
  bool failed = false;
};

// About the last 100 attempts at each of some deliveries, in any order.
absl::StatusOr<std::vector<AttemptSummary>> FindAttempts(
    db::Transaction& tx, std::span<const Position> positions);

// The delivery must be locked.
absl::Status ReplaceResponse(db::Transaction& tx, const Position& delivery,
                             int number, const std::string& response);

}  // namespace postern::deliveries
