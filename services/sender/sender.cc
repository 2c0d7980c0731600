#include "services/sender/sender.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "libs/common/domain/guard/broker_url.h"
#include "libs/common/platform/process.h"
#include "libs/common/platform/status.h"
#include "services/sender/job.h"

namespace postern::sender {
namespace {

// The loops wake each other. This paces only an empty lease and held results.
constexpr loop::Pace kPace{.busy = absl::Milliseconds(5),
                           .idle = absl::Milliseconds(500)};

constexpr loop::Pace kBrokerPace{.busy = absl::Milliseconds(100),
                                 .idle = absl::Seconds(1)};

// Shutdown waits for a Lease call to end, because cancelling one could strand
// leases that are on their way.
constexpr absl::Duration kLongPoll = absl::Seconds(1);

// With too little room for the largest payload, ask again soon: room may have
// been freed, and the call in progress cannot use it.
constexpr int64_t kRoomForAnyRequest = (1 << 20) + (1 << 10);
constexpr absl::Duration kShortPoll = absl::Milliseconds(20);

// Raises the limit on open files, and returns how many requests fit in it.
int FitToFileLimit(int wanted) {
  // gRPC, the logs and the lookups.
  constexpr size_t kOtherFiles = 320;
  constexpr size_t kFewestRequests = 16;

  const size_t files = RaiseFileLimit();
  // For each request there can be one connection in use and one idle.
  const size_t fit =
      std::max((files - std::min(files, kOtherFiles)) / 2, kFewestRequests);
  if (std::cmp_greater_equal(fit, wanted)) return wanted;
  spdlog::warn("sender_max_requests: lowered to {}, to fit {} open files", fit,
               files);
  return static_cast<int>(fit);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Sender>> Sender::Create(
    const settings::Settings& settings, Lookup lookup,
    Resolver::Limits lookup_limits) {
  ASSIGN_OR_RETURN(Egress egress, Egress::Create(settings));
  const int max_requests = FitToFileLimit(settings.sender_max_requests);
  ASSIGN_OR_RETURN(std::unique_ptr<Multi> multi, Multi::Create());
  return std::unique_ptr<Sender>(new Sender(settings, max_requests,
                                            std::move(egress), std::move(multi),
                                            std::move(lookup), lookup_limits));
}

Sender::Sender(const settings::Settings& settings, int max_requests,
               Egress egress, std::unique_ptr<Multi> multi, Lookup lookup,
               Resolver::Limits lookup_limits)
    : grace_(settings.shutdown_grace),
      budget_({max_requests, settings.sender_max_bytes}),
      dispatcher_(settings),
      transfers_(egress, std::move(multi), lookup, lookup_limits, max_requests,
                 [this] { lease_.Wake(); }),
      reporter_(dispatcher_, budget_),
      lease_("lease", kPace, [this] { return LeasePass(); }),
      transfer_("transfer", kPace, [this] { return TransferPass(); }),
      broker_("brokers", kBrokerPace, [this] { return brokers_.Pass(); }),
      report_("report", kPace, [this] { return ReportPass(); }),
      brokers_(std::move(egress), std::move(lookup), lookup_limits,
               settings.sender_max_brokers,
               [this](std::vector<Result> results) {
                 Collect(std::move(results));
               }) {}

// The loops wake each other, so all must stop before any is destroyed.
Sender::~Sender() {
  dispatcher_.Cancel();
  for (loop::Loop* loop : loops()) loop->Stop();
}

void Sender::Drain() {
  const auto after = [began = Clock::now()](absl::Duration wait) {
    return began + absl::ToChronoNanoseconds(wait);
  };
  budget_.Close();
  reporter_.Hurry();
  budget_.AwaitEmpty(after(grace_ / 2));

  transfers_.GiveUp();
  brokers_.GiveUp();
  if (!budget_.AwaitEmpty(after(grace_ * 3 / 4))) {
    spdlog::warn(
        "the dispatcher is not answering; any leases still held will expire");
  }
  dispatcher_.Cancel();
}

absl::StatusOr<loop::Progress> Sender::LeasePass() {
  // Nothing is leased while jobs are waiting to start, so that leases do not
  // run down in a local queue.
  if (!transfers_.CaughtUp() || reporter_.Behind())
    return loop::Progress::kIdle;
  const Load room = budget_.Reserve();
  if (room.requests == 0) return loop::Progress::kIdle;

  absl::StatusOr<std::vector<Job>> jobs = dispatcher_.Lease(
      room, room.bytes < kRoomForAnyRequest ? kShortPoll
                                            : std::min(kLongPoll, grace_ / 4));
  if (!jobs.ok() || jobs->empty()) {
    budget_.Release(room);
    RETURN_IF_ERROR(jobs.status());
    return loop::Progress::kDone;
  }

  Load leased{.requests = static_cast<int>(jobs->size())};
  for (const Job& job : *jobs) leased.bytes += BudgetedBytes(job.request);
  budget_.Release(room, leased);
  Distribute(*std::move(jobs));
  return loop::Progress::kMore;
}

void Sender::Distribute(std::vector<Job> jobs) {
  std::vector<Job> for_http;
  std::vector<Job> for_brokers;
  for_http.reserve(jobs.size());
  for (Job& job : jobs) {
    (guard::ProtocolOf(job.request.url()) ? for_brokers : for_http)
        .push_back(std::move(job));
  }
  if (!for_http.empty()) transfers_.Submit(std::move(for_http));
  if (!for_brokers.empty()) brokers_.Submit(std::move(for_brokers));
}

void Sender::Collect(std::vector<Result> results) {
  if (results.empty()) return;
  reporter_.Add(std::move(results));
  report_.Wake();
}

loop::Progress Sender::TransferPass() {
  Collect(transfers_.Pass());
  return loop::Progress::kMore;  // The pass does its own waiting, in epoll.
}

absl::StatusOr<loop::Progress> Sender::ReportPass() {
  absl::StatusOr<loop::Progress> progress = reporter_.Pass();
  if (progress.ok() && *progress != loop::Progress::kIdle) lease_.Wake();
  return progress;
}

}  // namespace postern::sender
