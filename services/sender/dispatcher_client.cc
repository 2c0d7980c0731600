#include "services/sender/dispatcher_client.h"

#include <grpcpp/grpcpp.h>

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/rpc/tls.h"
#include "libs/common/platform/status.h"
#include "postern/internal/v1/lease.grpc.pb.h"

namespace postern::sender {
namespace {

using Stub = internal::v1::LeaseService::Stub;

// Lease gets the longer timeout, because leases granted to a call that has
// timed out are stranded. A report can simply be repeated on another replica.
constexpr absl::Duration kLeaseTimeout = absl::Seconds(15);
constexpr absl::Duration kReportTimeout = absl::Seconds(5);

}  // namespace

// Makes calls, and knows which are in progress.
class DispatcherClient::Calls {
 public:
  explicit Calls(const settings::Settings& settings)
      : stub_(rpc::Dial(settings.dispatcher_address,
                        rpc::DispatcherClientTls(settings))),
        token_(settings.sender_token) {}

  template <typename Request, typename Reply>
  absl::StatusOr<Reply> Make(grpc::Status (Stub::*method)(grpc::ClientContext*,
                                                          const Request&,
                                                          Reply*),
                             const Request& request, absl::Duration timeout) {
    grpc::ClientContext context;
    rpc::PrepareCall(context, token_, timeout);
    {
      const std::lock_guard lock(mutex_);
      if (cancelled_) context.TryCancel();
      in_progress_.insert(&context);
    }
    Reply reply;
    const grpc::Status status = (stub_.*method)(&context, request, &reply);
    {
      const std::lock_guard lock(mutex_);
      in_progress_.erase(&context);
    }
    if (!status.ok()) return Annotate("dispatcher", rpc::FromGrpc(status));
    return reply;
  }

  void Cancel() {
    const std::lock_guard lock(mutex_);
    cancelled_ = true;
    for (grpc::ClientContext* context : in_progress_) context->TryCancel();
  }

 private:
  Stub stub_;
  const std::string token_;
  std::mutex mutex_;
  std::set<grpc::ClientContext*> in_progress_;
  bool cancelled_ = false;
};

DispatcherClient::DispatcherClient(const settings::Settings& settings)
    : calls_(std::make_unique<Calls>(settings)) {}

DispatcherClient::~DispatcherClient() = default;

absl::StatusOr<std::vector<Job>> DispatcherClient::Lease(Load room,
                                                         absl::Duration wait) {
  internal::v1::LeaseRequest ask;
  ask.set_max_requests(room.requests);
  ask.set_max_bytes(room.bytes);
  ask.set_extended(true);
  ask.set_wait_ms(static_cast<int32_t>(absl::ToInt64Milliseconds(wait)));

  const Clock::time_point asked = Clock::now();
  ASSIGN_OR_RETURN(internal::v1::LeaseResponse leased,
                   calls_->Make(&Stub::Lease, ask, wait + kLeaseTimeout));
  const std::chrono::milliseconds length(leased.expires_after_ms());
  const Expiry expiry{asked + length, Clock::now() + length};

  std::vector<Job> jobs;
  jobs.reserve(leased.requests().size());
  std::map<int64_t, std::shared_ptr<const Connection>> connections;
  for (Connection& connection : *leased.mutable_connections()) {
    const int64_t endpoint = connection.endpoint_id();
    connections[endpoint] = std::make_shared<Connection>(std::move(connection));
  }
  for (SignedRequest& request : *leased.mutable_requests()) {
    const std::chrono::milliseconds used(request.lease_used_ms());
    const auto found = connections.find(request.lease().endpoint_id());
    jobs.push_back({std::move(request),
                    {expiry.earliest - used, expiry.latest},
                    found == connections.end() ? nullptr : found->second});
  }
  return jobs;
}

absl::StatusOr<std::set<int64_t>> DispatcherClient::Report(
    const internal::v1::ReportRequest& report) {
  ASSIGN_OR_RETURN(const internal::v1::ReportResponse response,
                   calls_->Make(&Stub::Report, report, kReportTimeout));
  const auto& ids = response.deferred_endpoint_ids();
  return std::set<int64_t>(ids.begin(), ids.end());
}

void DispatcherClient::Cancel() { calls_->Cancel(); }

}  // namespace postern::sender
