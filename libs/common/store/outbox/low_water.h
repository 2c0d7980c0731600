#pragma once

#include <absl/status/statusor.h>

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
// due below it, and the relay that sees to that lowers its own. Thread-safe;
// `db` must outlive it.
class LowWater {
 public:
  static constexpr loop::Pace kRaisePace{
      .busy = absl::Seconds(1), .idle = absl::Seconds(2), .rest_factor = 10};
  static constexpr loop::Pace kCheckPace{
      .busy = absl::Seconds(30), .idle = absl::Seconds(30), .rest_factor = 30};

  explicit LowWater(db::Database& db) : db_(db) {}

  int64_t position();

  void OnClaimed(int64_t position);
  // Makes claims reach an event, and says whether they did not before.
  bool Lower(int64_t position);

  // Raises it as far as is safe, if the outbox has many dead rows.
  // Only one thread may call it.
  absl::StatusOr<loop::Progress> Raise();

  // Looks below it, in case a relay has died just after making events due.
  absl::StatusOr<loop::Progress> Check();

 private:
  db::Database& db_;

  std::mutex mutex_;
  int64_t position_ = 0;
  int64_t highest_claimed_ = 0;
  // The least that Lower has been given since Raise last began.
  int64_t ceiling_ = 0;

  // Only Raise uses this. Once every transaction before `next` has ended,
  // nothing more can commit below `position`.
  struct {
    int64_t position = 0;
    int64_t next = 0;
  } goal_;
};

}  // namespace postern::outbox
