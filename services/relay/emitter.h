#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "libs/common/domain/events/event.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/store/answers/keeper.h"
#include "postern/v1/event.pb.h"

namespace postern::relay {

// Checks and stores events, all of them or none. It waits for up to `patience`
// on an idempotency key that an open transaction holds.
absl::StatusOr<v1::EmitBatchResponse> EmitTogether(
    db::Database& db, std::span<const events::Event> events,
    const answers::Ticket& ticket, absl::Duration patience);

// Checks and stores single events. Those that arrive during one commit share
// the next, and none can fail another. Thread-safe; `db` must outlive it.
class Emitter {
 public:
  using Opened = std::function<void(absl::StatusOr<events::Event>)>;

  // Neither function may block.
  struct Call {
    // Gives the event to its argument, at once or later.
    std::function<void(Opened)> open;

    // Called once, after the commit or the failure.
    std::function<void(const absl::StatusOr<EventId>&)> done;

    // The memory that the call holds while it waits.
    size_t bytes = 0;
  };

  // A call waits for up to `patience` on an idempotency key that another
  // transaction holds.
  Emitter(db::Database& db, absl::Duration patience,
          std::function<void()> on_stored);

  // Never blocks.
  void Emit(Call call);

 private:
  struct Pending {
    Call call;
    std::chrono::steady_clock::time_point deadline;
    events::Event event;
    // The last sleep between tries at a held key.
    absl::Duration backoff;
  };
  // One tenant's calls, by when they are next to be tried.
  using Schedule =
      std::multimap<std::chrono::steady_clock::time_point, Pending>;

  void Enqueue(Pending pending, absl::StatusOr<events::Event> event);

  loop::Progress WriteGroup();
  loop::Progress WriteSingly();

  // Goes on with the calls of a group whose write is known to have stored
  // nothing.
  void Regroup(std::vector<Pending> group, const absl::Status& fault);

  // Takes calls from the front, up to `bytes` and one more.
  std::vector<Pending> TakeFresh(size_t bytes);
  // Takes one call of each tenant that has any due.
  std::vector<Pending> TakeSingles();
  // The mutex must be held.
  void AddSingle(Pending pending);

  // Stores the calls' events together, and answers them unless that fails.
  absl::Status Write(std::span<const Pending> calls,
                     absl::Duration lock_timeout);

  void Finish(const Pending& pending, const absl::StatusOr<EventId>& result);

  db::Database& db_;
  const absl::Duration patience_;
  const std::function<void()> on_stored_;

  std::mutex mutex_;
  size_t held_bytes_ = 0;
  std::deque<Pending> fresh_;
  // The calls of groups that failed, by tenant key.
  std::map<std::string, Schedule> singles_;

  loop::Loop singly_;
  loop::Loop grouping_;
};

}  // namespace postern::relay
