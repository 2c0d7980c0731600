#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "libs/common/domain/guard/guard.h"
#include "services/sender/egress.h"
#include "services/sender/exchange.h"
#include "services/sender/job.h"
#include "services/sender/multi.h"
#include "services/sender/resolver.h"
#include "services/sender/spares.h"
#include "services/sender/tally.h"
#include "services/sender/tokens.h"

namespace postern::sender {

// Turns each HTTP job into exactly one result, thousands at a time. One thread
// calls Pass; the other methods are for any thread.
class Transfers {
 public:
  // `on_intake` is called by Pass when it has caught up.
  Transfers(Egress egress, std::unique_ptr<Multi> multi, Lookup lookup,
            Resolver::Limits lookup_limits, size_t most_idle_connections,
            std::function<void()> on_intake);
  ~Transfers();

  void Submit(std::vector<Job> jobs);

  // Whether Pass is about to run out of submitted jobs.
  bool CaughtUp();

  // Ends every job as RETURNED, those submitted later included.
  void GiveUp();

  // Waits briefly for the network, starts what was submitted, and returns what
  // has ended.
  std::vector<Result> Pass();

 private:
  struct Transfer {
    Job job;
    guard::Destination target;
    std::unique_ptr<Exchange> exchange;  // Null until it has a route.
  };

  std::vector<Job> Intake();
  void Send(Job job);
  void Launch(std::unique_ptr<Transfer> transfer);
  void RetryWaiting();
  void CheckSlowStarts();
  void ReturnAll();
  void End(Transfer& transfer, Outcome outcome);

  const Egress egress_;
  const std::unique_ptr<Multi> multi_;
  const std::function<void()> on_intake_;
  std::atomic<bool> giving_up_ = false;
  std::atomic<bool> lookup_ended_ = false;
  Resolver resolver_;

  std::mutex inbox_mutex_;
  std::deque<Job> inbox_;

  // Waiting for a lookup, by deadline.
  std::multimap<Clock::time_point, std::unique_ptr<Transfer>> waiting_;
  std::unordered_map<CURL*, std::unique_ptr<Transfer>> running_;
  Clock::time_point next_check_;
  Spares spares_;
  Tally tally_;
  Tokens tokens_;
};

}  // namespace postern::sender
