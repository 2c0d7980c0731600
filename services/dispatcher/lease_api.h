#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <chrono>

#include "libs/common/platform/settings/settings.h"
#include "libs/common/store/monitoring/heartbeats.h"
#include "postern/internal/v1/lease.pb.h"
#include "services/dispatcher/dispatcher.h"
#include "services/dispatcher/leaser.h"

namespace grpc {
class ServerContext;
}

namespace postern::dispatcher {

// Serves LeaseService to senders. Thread-safe; `dispatcher` must outlive it.
class LeaseApi {
 public:
  explicit LeaseApi(Dispatcher& dispatcher)
      : dispatcher_(dispatcher),
        leaser_(dispatcher),
        senders_(dispatcher.db, settings::Role::kSender) {}

  absl::StatusOr<internal::v1::LeaseResponse> Lease(
      const internal::v1::LeaseRequest& request,
      const grpc::ServerContext& context);

  absl::StatusOr<internal::v1::ReportResponse> Report(
      const internal::v1::ReportRequest& report);

 private:
  absl::Status GiveBack(const internal::v1::LeaseResponse& leased);

  Dispatcher& dispatcher_;
  Leaser leaser_;
  monitoring::RemoteHeartbeat senders_;
  std::atomic<std::chrono::steady_clock::time_point> last_work_ =
      std::chrono::steady_clock::now();
};

}  // namespace postern::dispatcher
