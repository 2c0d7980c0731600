#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/queue/leases.h"
#include "libs/common/store/queue/writer.h"

namespace postern::dispatcher {

// The Lease calls that have found nothing, and wait. Thread-safe.
class WaitingSenders {
 public:
  using Clock = std::chrono::steady_clock;
  // Leases to one call, in another's transaction. That has locked the
  // candidates' states, and flushes the writer afterwards.
  using Taker = std::function<absl::Status(db::Transaction&, queue::Writer&,
                                           std::vector<queue::Candidate>)>;

  // Take a mark, look for work, and then wait with the mark.
  uint64_t Mark();
  // Tells every call that there may be work.
  void Notify();

  // Returns how long to wait before it is called again, or at most zero to
  // stop.
  using Poll = std::function<absl::Duration()>;

  // Returns once `poll` says so, or there has been a notice since `mark`, or a
  // transaction has run `take` and ended. If that committed, it returns a time
  // at or before its start.
  std::optional<Clock::time_point> Wait(uint64_t mark, const Poll& poll,
                                        const Taker& take);

 private:
  friend class Handover;

  struct Call {
    const Taker& take;
    enum : uint8_t { kWaiting, kBorrowed, kReturned } stage = kWaiting;
    std::optional<Clock::time_point> leased_at;
  };

  // Whether a call waits, or has so lately that one will again soon.
  bool KeepUp();
  void AwaitAny(Clock::duration patience);
  // Null if none waits.
  Call* Borrow();
  void Return(Call& call, std::optional<Clock::time_point> leased_at);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::condition_variable arrived_;
  uint64_t notices_ = 0;
  // The one that has waited longest comes first.
  std::list<Call*> waiting_;
  Clock::time_point last_waited_;
};

}  // namespace postern::dispatcher
