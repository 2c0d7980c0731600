#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <memory>
#include <set>
#include <vector>

#include "libs/common/platform/settings/settings.h"
#include "postern/internal/v1/lease.pb.h"
#include "services/sender/budget.h"
#include "services/sender/job.h"

namespace postern::sender {

// The sender's end of LeaseService. Every call has a deadline. Thread-safe.
class DispatcherClient {
 public:
  explicit DispatcherClient(const settings::Settings& settings);
  ~DispatcherClient();

  // Empty if nothing became ready within `wait`.
  absl::StatusOr<std::vector<Job>> Lease(Load room, absl::Duration wait);

  // Returns the endpoints whose outcomes were deferred.
  absl::StatusOr<std::set<int64_t>> Report(
      const internal::v1::ReportRequest& report);

  // Fails the calls in progress and all later ones.
  void Cancel();

 private:
  class Calls;

  const std::unique_ptr<Calls> calls_;
};

}  // namespace postern::sender
