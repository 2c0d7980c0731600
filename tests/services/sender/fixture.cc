#include "tests/services/sender/fixture.h"

#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <grpcpp/grpcpp.h>

#include <stdexcept>
#include <string_view>
#include <utility>

#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/rpc/rpc.h"
#include "postern/internal/v1/lease.grpc.pb.h"
#include "services/sender/budget.h"
#include "tests/support/status.h"

namespace postern::sender {

namespace v1 = internal::v1;

constexpr std::string_view kToken = "the-senders-token";

void Await(const std::function<bool()>& condition) {
  const absl::Time deadline = absl::Now() + absl::Seconds(60);
  while (!condition()) {
    if (absl::Now() > deadline) throw std::runtime_error("waited in vain");
    absl::SleepFor(absl::Milliseconds(2));
  }
}

absl::StatusOr<std::vector<guard::Address>> Loopback(
    const std::string& /*host*/) {
  return std::vector{*guard::Address::Parse("127.0.0.1")};
}

SignedRequest Post(const std::string& url, const std::string& body) {
  SignedRequest request;
  request.set_url(url);
  request.add_headers("content-type: application/json");
  request.set_body(body);
  request.set_timeout_ms(300'000);
  return request;
}

class SenderTest::Dispatcher : public v1::LeaseService::Service {
 public:
  explicit Dispatcher(SenderTest& test) : test_(test) {
    int port = 0;
    server_ = grpc::ServerBuilder()
                  .AddListeningPort("127.0.0.1:0",
                                    grpc::InsecureServerCredentials(), &port)
                  .RegisterService(this)
                  .BuildAndStart();
    test.settings_.dispatcher_address = "127.0.0.1:" + std::to_string(port);
  }

  grpc::Status Lease(grpc::ServerContext* context, const v1::LeaseRequest* ask,
                     v1::LeaseResponse* leased) override {
    EXPECT_EQ(rpc::CredentialOf(context->client_metadata())
                  .value_or(rpc::Credential())
                  .secret,
              kToken);
    const auto ledger = test_.ledger();
    int64_t room = ask->max_bytes();
    for (auto next = ledger->ready.begin();
         next != ledger->ready.end() &&
         leased->requests_size() < ask->max_requests();) {
      if (BudgetedBytes(*next) > room) {
        ++next;
        continue;
      }
      room -= BudgetedBytes(*next);
      *leased->add_requests() = std::move(*next);
      next = ledger->ready.erase(next);
    }
    leased->set_expires_after_ms(ledger->lease_ms);
    return grpc::Status::OK;
  }

  grpc::Status Report(grpc::ServerContext* /*context*/,
                      const v1::ReportRequest* report,
                      v1::ReportResponse* /*reply*/) override {
    const auto ledger = test_.ledger();
    if (ledger->refuse_reports) {
      ++ledger->refused_reports;
      return {grpc::UNAVAILABLE, "the database is down"};
    }
    if (!report->outcomes().empty()) ++ledger->reports;
    for (const Outcome& outcome : report->outcomes()) {
      EXPECT_TRUE(
          ledger->outcomes.emplace(outcome.lease().sequence(), outcome).second);
    }
    return grpc::Status::OK;
  }

 private:
  SenderTest& test_;
  std::unique_ptr<grpc::Server> server_;
};

SenderTest::SenderTest() : dispatcher_(std::make_unique<Dispatcher>(*this)) {
  settings_.sender_token = kToken;
  settings_.allow_loopback = true;
}

SenderTest::~SenderTest() { sender_.reset(); }

void SenderTest::Start(Lookup lookup, Resolver::Limits lookup_limits) {
  sender_ = Must(Sender::Create(settings_, std::move(lookup), lookup_limits));
  for (loop::Loop* loop : sender_->loops()) loop->Start();
}

int64_t SenderTest::Offer(SignedRequest request) {
  const auto locked = ledger();
  request.mutable_lease()->set_sequence(++locked->offered);
  request.set_delivery_id("dlv_" + std::to_string(locked->offered));
  locked->ready.push_back(std::move(request));
  return locked->offered;
}

Outcome SenderTest::AwaitOutcome(int64_t sequence) {
  Await([&] { return ledger()->outcomes.contains(sequence); });
  return ledger()->outcomes.at(sequence);
}

}  // namespace postern::sender
