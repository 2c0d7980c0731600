#pragma once

#include <absl/status/statusor.h>

#include <array>

#include "libs/common/platform/settings/settings.h"
#include "libs/common/store/monitoring/heartbeats.h"
#include "postern/internal/v1/lease.pb.h"
#include "services/dispatcher/dispatcher.h"
#include "services/dispatcher/leaser.h"
#include "services/dispatcher/lookout.h"
#include "services/dispatcher/outcomes.h"
#include "services/dispatcher/transformer.h"

namespace grpc {
class ServerContext;
}

namespace postern::dispatcher {

// Serves LeaseService to senders. Thread-safe; `dispatcher` must outlive it.
class LeaseApi {
 public:
  explicit LeaseApi(Dispatcher& dispatcher)
      : dispatcher_(dispatcher),
        reports_(dispatcher),
        transformer_(dispatcher, reports_),
        leaser_(dispatcher, transformer_),
        senders_(dispatcher.db, settings::Role::kSender),
        lookout_(dispatcher.db, dispatcher.senders) {}

  absl::StatusOr<internal::v1::LeaseResponse> Lease(
      const internal::v1::LeaseRequest& request,
      const grpc::ServerContext& context);

  absl::StatusOr<internal::v1::ReportResponse> Report(
      const internal::v1::ReportRequest& report);

  // For the caller to start.
  std::array<loop::Loop*, 2> loops() {
    return {&reports_.loop(), &transformer_.loop()};
  }

  // Gives back the leases that no sender has yet.
  void Drain();

 private:
  absl::Status GiveBack(const internal::v1::LeaseResponse& leased);

  Dispatcher& dispatcher_;
  OwnReports reports_;
  Transformer transformer_;
  Leaser leaser_;
  monitoring::RemoteHeartbeat senders_;
  Lookout lookout_;
};

}  // namespace postern::dispatcher
