#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <memory>
#include <vector>

#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/settings/settings.h"
#include "services/sender/brokers/brokers.h"
#include "services/sender/budget.h"
#include "services/sender/dispatcher_client.h"
#include "services/sender/egress.h"
#include "services/sender/multi.h"
#include "services/sender/reporter.h"
#include "services/sender/resolver.h"
#include "services/sender/transfers.h"

namespace postern::sender {

// Leases signed requests, sends them and reports what came of them. Each step
// has its own loop, so a wait for the dispatcher holds up no request:
//
//   lease --Job--> Transfers or Brokers --Result--> Reporter
//     ^                                                |
//     '-------------------- Budget <-------------------'
class Sender {
 public:
  // Raises the process's limit on open files. An error names the setting.
  static absl::StatusOr<std::unique_ptr<Sender>> Create(
      const settings::Settings& settings, Lookup lookup = SystemLookup,
      Resolver::Limits lookup_limits = {});
  ~Sender();

  // OK if a dispatcher answers and accepts the token. Readiness waits for this,
  // so that a rollout of senders with wrong credentials replaces no good one.
  absl::Status ReachDispatcher() { return dispatcher_.Report({}).status(); }

  // For the caller to start.
  std::vector<loop::Loop*> loops() {
    return {&lease_, &transfer_, &broker_, &report_};
  }

  // Stops leasing, gives requests half of `shutdown_grace` to finish, and
  // returns the rest to the dispatcher. Call it before the loops stop.
  void Drain();

 private:
  Sender(const settings::Settings& settings, int max_requests, Egress egress,
         std::unique_ptr<Multi> multi, Lookup lookup,
         Resolver::Limits lookup_limits);

  absl::StatusOr<loop::Progress> LeasePass();
  void Distribute(std::vector<Job> jobs);
  void Collect(std::vector<Result> results);
  loop::Progress TransferPass();
  absl::StatusOr<loop::Progress> ReportPass();

  const absl::Duration grace_;
  Budget budget_;
  DispatcherClient dispatcher_;
  Transfers transfers_;
  Reporter reporter_;
  loop::Loop lease_;
  loop::Loop transfer_;
  loop::Loop broker_;
  loop::Loop report_;
  // Its threads use the members above until it is destroyed.
  Brokers brokers_;
};

}  // namespace postern::sender
