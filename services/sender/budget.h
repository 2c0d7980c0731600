#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "services/sender/job.h"

namespace postern::sender {

struct Load {
  int requests = 0;
  int64_t bytes = 0;
};

// What a request counts for, as LeaseRequest.max_bytes defines it.
int64_t BudgetedBytes(const SignedRequest& request);

// Bounds what a sender holds. A request counts from before it is leased until
// its outcome is reported, so a sender that cannot report stops leasing.
// Thread-safe.
class Budget {
 public:
  explicit Budget(Load limit) : limit_(limit) {}

  // Sets aside as much as one Lease call may bring, which may be nothing. The
  // last quarter of the bytes is handed out in portions too small for a large
  // payload, so that slow receivers of large payloads cannot block the others.
  Load Reserve();

  // Gives back `load`, less the part of it that is `kept`.
  void Release(Load load, Load kept = {});

  // From now on Reserve gives nothing.
  void Close();

  // Waits until nothing is held, and says whether that came before `deadline`.
  bool AwaitEmpty(Clock::time_point deadline);

 private:
  const Load limit_;
  std::mutex mutex_;
  std::condition_variable emptied_;
  Load held_;
  bool closed_ = false;
};

}  // namespace postern::sender
