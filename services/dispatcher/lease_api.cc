#include "services/dispatcher/lease_api.h"

#include <absl/time/time.h>
#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <cstdint>

#include "libs/common/platform/status.h"

namespace postern::dispatcher {
namespace {

namespace api = internal::v1;
using Clock = std::chrono::steady_clock;

constexpr int64_t kMostBytes = 8 << 20;
constexpr absl::Duration kLongestSenderWait = absl::Seconds(5);

}  // namespace

absl::StatusOr<api::LeaseResponse> LeaseApi::Lease(
    const api::LeaseRequest& request, const grpc::ServerContext& context) {
  senders_.Beat();
  if (request.max_requests() <= 0)
    return Invalid("max_requests: must be positive");
  if (request.max_bytes() <= 0) return Invalid("max_bytes: must be positive");
  const Capacity free{std::min(request.max_requests(), kMostRequests),
                      std::min(request.max_bytes(), kMostBytes),
                      request.extended()};
  const absl::Duration wait =
      std::min(absl::Milliseconds(request.wait_ms()), kLongestSenderWait);

  api::LeaseResponse response;
  for (const Clock::time_point arrived = Clock::now();
       !context.IsCancelled();) {
    const uint64_t mark = dispatcher_.work.Mark();
    response.set_expires_after_ms(absl::ToInt64Milliseconds(
        Since(arrived) + dispatcher_.settings.stranded_after));
    Shipment shipment(dispatcher_, reports_, free, response);
    transformer_.Collect(shipment);
    const absl::Status leased = leaser_.Take(shipment);
    if (response.requests().empty()) RETURN_IF_ERROR(leased);
    if (!response.requests().empty()) {
      last_work_ = Clock::now();
      if (context.IsCancelled()) return GiveBack(response);
      break;
    }
    const absl::Duration left = wait - Since(arrived);
    if (left <= absl::ZeroDuration() || dispatcher_.stopping) break;
    // Polling finds what other replicas and the sweeper have made ready.
    const absl::Duration poll =
        std::clamp(Since(last_work_) / 16, absl::Milliseconds(10),
                   absl::Milliseconds(250));
    dispatcher_.work.Wait(mark, std::min(poll, left));
  }
  return response;
}

absl::StatusOr<api::ReportResponse> LeaseApi::Report(
    const api::ReportRequest& report) {
  senders_.Beat();
  return RecordOutcomes(dispatcher_, report);
}

void LeaseApi::Drain() {
  transformer_.Stop();
  while (reports_.Pass().value_or(loop::Progress::kIdle) ==
         loop::Progress::kMore) {
  }
}

// The sender has gone, so its leases need not wait to run out.
absl::Status LeaseApi::GiveBack(const api::LeaseResponse& leased) {
  api::ReportRequest report;
  for (const api::SignedRequest& request : leased.requests()) {
    api::Outcome& outcome = *report.add_outcomes();
    *outcome.mutable_lease() = request.lease();
    outcome.set_kind(api::Outcome::RETURNED);
  }
  RETURN_IF_ERROR(Report(report).status());
  return absl::CancelledError();
}

}  // namespace postern::dispatcher
