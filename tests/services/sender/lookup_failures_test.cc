// Who is charged when a lookup fails. The lookups here ask nobody.

#include <atomic>
#include <future>
#include <memory>
#include <string>

#include "libs/common/platform/metrics/metrics.h"
#include "services/sender/resolver.h"
#include "tests/services/sender/fixture.h"
#include "tests/services/sender/receiver.h"

namespace postern::sender {
namespace {

class LookupFailures : public SenderTest {
 protected:
  static absl::Status TryAgain() {
    return absl::UnavailableError("Temporary failure");
  }

  static double FailedTests() {
    return metrics::Counter("postern_sender_resolver_failures_total", "")
        .Value();
  }

  Outcome SendByName() {
    SignedRequest request = Post(receiver_.Url("http://app.test"));
    request.set_internal(true);
    request.set_timeout_ms(2000);
    return Send(request);
  }

  Receiver receiver_{Says(Http(200))};

  // A lookup that waits for this hangs until the test ends.
  std::promise<void> end_;
  const std::shared_future<void> ended_ = end_.get_future();
};

TEST_F(LookupFailures, OurResolverThatFailsChargesNobodyAndIsCounted) {
  const auto down = std::make_shared<std::atomic<bool>>(true);
  Start([down](const std::string& host) {
    return *down ? TryAgain() : Loopback(host);
  });
  const double before = FailedTests();
  EXPECT_THAT(SendByName(), IsFailure(Outcome::RETURNED, "sender's resolver"));
  EXPECT_GT(FailedTests(), before);

  *down = false;
  Await([&] { return SendByName().kind() != Outcome::RETURNED; });
  EXPECT_THAT(receiver_.requests(), testing::SizeIs(1));
}

TEST_F(LookupFailures, OurResolverThatIsSilentChargesNobody) {
  Start([ended = ended_](const std::string& host) {
    ended.wait();
    return Loopback(host);
  });
  EXPECT_THAT(SendByName(), IsFailure(Outcome::RETURNED, "sender's resolver"));
}

TEST_F(LookupFailures, ACustomersNameServerThatFailsIsCharged) {
  Start([](const std::string& host) {
    return host == kControlName ? Loopback(host) : TryAgain();
  });
  const double before = FailedTests();
  EXPECT_THAT(SendByName(),
              IsFailure(Outcome::UNANSWERED, "Temporary failure"));
  EXPECT_EQ(FailedTests(), before);
}

TEST_F(LookupFailures, ACustomersNameServerThatIsSilentIsCharged) {
  // The resolver of a closed network works, though it knows no outside name.
  Start([ended = ended_](const std::string& host) {
    if (host != kControlName) ended.wait();
    return absl::NotFoundError("no such name");
  });
  EXPECT_THAT(SendByName(), IsFailure(Outcome::UNANSWERED, "timed out"));
}

}  // namespace
}  // namespace postern::sender
