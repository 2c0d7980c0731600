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
#include <span>
#include <vector>

#include "libs/common/domain/ids.h"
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

  // Returns how long to wait before it is called again, or zero to stop.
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

  // Whether a call waits, or has so lately that one will again soon. It gives
  // that one up to `patience` to come.
  bool KeepUp(Clock::duration patience);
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

// Lets a fan-out or a report lease what it has made ready to a sender that
// waits. That saves a transaction, and a second lock on each endpoint. It takes
// nobody's turn, since a sender waits only while nothing else is runnable.
//
// Make it before the transaction begins. `senders` must outlive it.
class Handover {
 public:
  // Unless `allowed`, it only tells the senders of the work.
  Handover(WaitingSenders& senders, bool allowed)
      : senders_(senders), allowed_(allowed) {}
  Handover(const Handover&) = delete;
  ~Handover();

  // Names the endpoints that may come to have something ready. Unless their
  // states are `locked` already, it may wait a moment for a sender.
  void Expect(db::Transaction& tx, std::span<const EndpointId> endpoints,
              bool locked);

  // Leases what it can, and flushes `writer`.
  absl::Status Flush(db::Transaction& tx, queue::Writer& writer);

  // Whether it has tried to lease, and so may be why the transaction failed.
  bool tried() const { return candidates_ != nullptr; }

  void OnCommitted() { committed_ = true; }

 private:
  absl::Status Lease(db::Transaction& tx, queue::Writer& writer);

  WaitingSenders& senders_;
  const bool allowed_;
  const WaitingSenders::Clock::time_point began_ = WaitingSenders::Clock::now();
  db::Later<std::vector<queue::Candidate>> candidates_;
  WaitingSenders::Call* borrowed_ = nullptr;
  bool left_work_ = false;
  bool committed_ = false;
};

}  // namespace postern::dispatcher
