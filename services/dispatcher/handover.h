#pragma once

#include <absl/status/status.h>

#include <span>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/queue/leases.h"
#include "libs/common/store/queue/writer.h"
#include "services/dispatcher/waiting_senders.h"

namespace postern::dispatcher {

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

  // Gives a sender that is busy only for the moment some time to come back.
  void AwaitSender();

  // Names the endpoints that may come to have something ready. Their states
  // must be locked, or have been asked to be, so that their settings are
  // current.
  void Expect(db::Transaction& tx, std::span<const EndpointId> endpoints);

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
