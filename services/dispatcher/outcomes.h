#pragma once

#include <absl/status/statusor.h>

#include <deque>
#include <mutex>
#include <string_view>

#include "libs/common/platform/loop/loop.h"
#include "libs/common/store/queue/leases.h"
#include "postern/internal/v1/lease.pb.h"
#include "services/dispatcher/dispatcher.h"

namespace postern::dispatcher {

// The most requests in a lease, and outcomes in a report.
inline constexpr int kMostRequests = 1'000;

// Does what LeaseService.Report says.
absl::StatusOr<internal::v1::ReportResponse> RecordOutcomes(
    Dispatcher& dispatcher, const internal::v1::ReportRequest& report);

// Records the outcomes of the leases that end before they reach a sender.
// Thread-safe; `dispatcher` must outlive it.
class OwnReports {
 public:
  explicit OwnReports(Dispatcher& dispatcher);

  void Add(const queue::Lease& lease, internal::v1::Outcome::Kind kind,
           std::string_view error = "");

  // Records what has been added. What it cannot record waits for its lease to
  // run out, unless its endpoint was only locked.
  absl::StatusOr<loop::Progress> Pass();

  loop::Loop& loop() { return loop_; }

 private:
  Dispatcher& dispatcher_;
  std::mutex mutex_;
  std::deque<internal::v1::Outcome> outcomes_;
  loop::Loop loop_;
};

}  // namespace postern::dispatcher
