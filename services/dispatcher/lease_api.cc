#include "services/dispatcher/lease_api.h"

#include <absl/time/time.h>
#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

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
  const Clock::time_point arrived = Clock::now();
  const auto left = [&] { return wait - Since(arrived); };
  const auto leased_at = [&](Clock::time_point time) {
    response.set_expires_after_ms(
        absl::ToInt64Milliseconds(absl::FromChrono(time - arrived) +
                                  dispatcher_.settings.stranded_after));
  };
  const auto poll = [&] {
    const absl::Duration pause = lookout_.Poll();
    return context.IsCancelled() ? absl::ZeroDuration()
                                 : std::min(pause, left());
  };

  // A short wait may end before the next poll.
  bool look = wait < Lookout::kLongestPause || leaser_.left_work();
  while (response.requests().empty() && !context.IsCancelled()) {
    Shipment shipment(dispatcher_, reports_, free, response);
    const uint64_t mark = dispatcher_.senders.Mark();
    leased_at(Clock::now());
    transformer_.Collect(shipment);
    if (lookout_.IsNews(mark) || look) {
      const absl::Status status = leaser_.Take(shipment);
      lookout_.OnLooked(/*found=*/!response.requests().empty());
      if (response.requests().empty()) RETURN_IF_ERROR(status);
    }
    if (!response.requests().empty() || left() <= absl::ZeroDuration() ||
        dispatcher_.stopping)
      break;

    // Another thread runs this, while this one waits.
    Leaser::Batch handed;
    const auto take = [&](db::Transaction& tx, queue::Writer& writer,
                          std::vector<queue::Candidate> candidates) {
      ASSIGN_OR_RETURN(
          handed,
          leaser_.TakeHanded(tx, writer, std::move(candidates), shipment));
      return absl::OkStatus();
    };
    if (const auto time = dispatcher_.senders.Wait(mark, poll, take)) {
      leased_at(*time);
      leaser_.Ship(handed, shipment);
    }
    look = dispatcher_.senders.Mark() != mark;
  }
  if (!response.requests().empty() && context.IsCancelled())
    return GiveBack(response);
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
