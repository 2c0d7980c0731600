#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <cstdint>
#include <mutex>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/loop.h"

namespace postern::outbox {

// The position from which claims search. While an old snapshot keeps vacuum
// from the outbox's dead rows, this spares each claim a walk over them.
// Otherwise it is zero.
//
// It stays below every event that may yet commit. A scheduled event can fall
// due below it, and the relay that sees to that lowers its own. In case that
// relay dies, a survey searches from zero now and then. Thread-safe; `db` must
// outlive it.
class LowWater {
 public:
  static constexpr loop::Pace kPace{
      .busy = absl::Seconds(1), .idle = absl::Seconds(2), .rest_factor = 10};

  explicit LowWater(db::Database& db) : db_(db) {}

  int64_t position();

  void OnClaimed(int64_t position);
  // Makes claims reach an event, and says whether they did not before.
  bool Lower(int64_t position);

  // Raises it as far as is safe, if the outbox has many dead rows.
  absl::StatusOr<loop::Progress> Survey();

 private:
  db::Database& db_;

  std::mutex mutex_;
  int64_t position_ = 0;
  int64_t highest_claimed_ = 0;

  // Only Survey uses these. Once every transaction before `next` has ended,
  // nothing more can commit below `position`.
  struct {
    int64_t position = 0;
    int64_t next = 0;
  } goal_;
  std::chrono::steady_clock::time_point from_zero_at_;
};

}  // namespace postern::outbox
