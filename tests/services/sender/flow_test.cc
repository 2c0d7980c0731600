#include <absl/time/clock.h>
#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/spdlog.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <future>
#include <latch>
#include <memory>
#include <string>
#include <vector>

#include "libs/common/domain/guard/address.h"
#include "services/sender/budget.h"
#include "services/sender/job.h"
#include "services/sender/resolver.h"
#include "tests/services/sender/fixture.h"
#include "tests/services/sender/receiver.h"

namespace postern::sender {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::SizeIs;

// Lookups of names that begin "hung" last until this is released or destroyed.
class HungNames {
 public:
  Lookup lookup() {
    return [calls = calls_, released = released_](const std::string& host) {
      if (host.starts_with("hung")) {
        ++*calls;
        released.wait();
      }
      return Loopback(host);
    };
  }

  int calls() const { return *calls_; }
  void Release() { release_.set_value(); }

 private:
  std::shared_ptr<std::atomic<int>> calls_ =
      std::make_shared<std::atomic<int>>();
  std::promise<void> release_;
  std::shared_future<void> released_ = release_.get_future();
};

bool Found(Resolver& resolver, const std::string& host) {
  return std::holds_alternative<std::vector<guard::Address>>(
      resolver.Find(host));
}

TEST(Resolver, BoundsItsLookupsAndBlamesItselfForTheRest) {
  HungNames names;
  Resolver resolver(names.lookup(), nullptr, {.lookups = 1});
  EXPECT_EQ(std::get<Obstacle>(resolver.Find("hung.test")).kind,
            Outcome::UNANSWERED);
  const auto crowded_out = std::get<Obstacle>(resolver.Find("app.test"));
  EXPECT_EQ(crowded_out.kind, Outcome::RETURNED);
  EXPECT_TRUE(crowded_out.temporary);

  names.Release();
  Await([&] { return Found(resolver, "app.test"); });
  EXPECT_TRUE(Found(resolver, "hung.test"));
  EXPECT_EQ(names.calls(), 1);
}

TEST(Resolver, NoticesThatANameHasGone) {
  const auto exists = std::make_shared<std::atomic<bool>>(true);
  Resolver resolver(
      [exists](const std::string& host) {
        return *exists ? Loopback(host) : absl::NotFoundError("gone");
      },
      nullptr, {.answer_life = std::chrono::milliseconds(100)});
  Await([&] { return Found(resolver, "app.test"); });
  *exists = false;
  Await([&] {
    const auto found = resolver.Find("app.test");
    const auto* obstacle = std::get_if<Obstacle>(&found);
    return obstacle != nullptr && obstacle->cause == "name lookup: gone";
  });
}

TEST(Budget, NeverOffersMoreThanIsFree) {
  Budget budget({.requests = 1500, .bytes = 64 << 20});
  const Load first = budget.Reserve();
  EXPECT_EQ(first.requests, 1000);
  EXPECT_EQ(first.bytes, 8 << 20);
  EXPECT_EQ(budget.Reserve().requests, 500);
  EXPECT_EQ(budget.Reserve().requests, 0);

  budget.Release(first, {.requests = 990, .bytes = 1 << 20});
  EXPECT_EQ(budget.Reserve().requests, 10);
  EXPECT_FALSE(budget.AwaitEmpty(Clock::now()));
}

using Flow = SenderTest;

TEST_F(Flow, HoldsHundredsOfRequestsAtOnceAndKeepsTheirConnections) {
  constexpr int kRequests = 300;
  Start();
  std::latch first(kRequests);
  std::latch second(kRequests);
  Receiver receiver([&](Peer& peer) {
    (peer.requests() == 1 ? first : second).arrive_and_wait();
    peer.Write(Http(200));
  });
  for (const int before : {0, kRequests}) {
    for (int i = 1; i <= kRequests; ++i) Offer(Post(receiver.Url()));
    for (int i = 1; i <= kRequests; ++i)
      ASSERT_THAT(AwaitOutcome(before + i), IsAnswer(200));
  }
  EXPECT_EQ(receiver.connections(), kRequests);
}

TEST_F(Flow, AHungLookupDelaysNeitherOthersNorShutdown) {
  HungNames names;
  settings_.shutdown_grace = absl::Seconds(4);
  Start(names.lookup());
  Receiver receiver(Says(Http(200)));
  SignedRequest request = Post(receiver.Url("http://hung.test"));
  request.set_internal(true);
  const int64_t patient = Offer(request);

  request.set_timeout_ms(200);
  EXPECT_THAT(Send(request),
              IsFailure(Outcome::UNANSWERED, "name lookup: timed out"));

  request.set_url(receiver.Url("http://app.test"));
  request.set_timeout_ms(60'000);
  EXPECT_THAT(Send(request), IsAnswer(200));

  sender_->Drain();
  sender_.reset();
  EXPECT_THAT(AwaitOutcome(patient), IsFailure(Outcome::RETURNED, "shutting"));
  EXPECT_EQ(names.calls(), 1);
}

TEST_F(Flow, ShutdownLetsAQuickRequestFinishAndReturnsAHangingOne) {
  Start();
  Receiver hanging(Says(""));
  Receiver quick([](Peer& peer) {
    absl::SleepFor(absl::Milliseconds(100));
    peer.Write(Http(200));
  });
  Offer(Post(hanging.Url()));
  Offer(Post(quick.Url()));
  Await([&] { return hanging.connections() + quick.connections() == 2; });

  sender_->Drain();
  ASSERT_THAT(ledger()->outcomes, SizeIs(2));
  EXPECT_THAT(AwaitOutcome(1), IsFailure(Outcome::RETURNED, "shutting down"));
  EXPECT_THAT(AwaitOutcome(2), IsAnswer(200));
}

TEST_F(Flow, SuccessesThatMayWaitGoWithAFailureOrAtShutdown) {
  Start();
  std::atomic<int> answered = 0;
  Receiver receiver([&](Peer& peer) {
    peer.Write(Http(answered == 10 ? 500 : 200));
    ++answered;
  });
  SignedRequest request = Post(receiver.Url());
  request.set_report_delay_ms(100'000);
  const auto send = [&] {
    const int64_t sequence = Offer(request);
    Await([&] { return answered == sequence; });
  };
  for (int i = 0; i < 10; ++i) send();
  EXPECT_EQ(ledger()->reports, 0);
  send();
  EXPECT_THAT(AwaitOutcome(11), IsAnswer(500));
  send();
  sender_->Drain();
  EXPECT_THAT(ledger()->outcomes, SizeIs(12));
}

TEST_F(Flow, ShutdownDoesNotWaitForADispatcherThatTakesNoReports) {
  settings_.shutdown_grace = absl::Milliseconds(300);
  ledger()->refuse_reports = true;
  Start();
  Receiver receiver(Says(Http(200)));
  Offer(Post(receiver.Url()));
  Await([&] { return ledger()->refused_reports > 0; });
  sender_->Drain();
  EXPECT_THAT(ledger()->outcomes, SizeIs(0));
}

TEST_F(Flow, UnreportedOutcomesAreKeptAndCountAgainstCapacity) {
  settings_.sender_max_requests = 2;
  ledger()->refuse_reports = true;
  Start();
  Receiver receiver(Says(Http(200, "thanks")));
  for (int i = 0; i < 5; ++i) Offer(Post(receiver.Url()));
  Await([&] { return ledger()->refused_reports >= 4; });
  EXPECT_THAT(ledger()->ready, SizeIs(3));

  ledger()->refuse_reports = false;
  for (int i = 1; i <= 5; ++i) EXPECT_EQ(AwaitOutcome(i).response(), "thanks");
  EXPECT_THAT(receiver.requests(), SizeIs(5));
}

TEST_F(Flow, AnOutcomeIsDroppedOnceItsLeaseIsOver) {
  settings_.sender_max_requests = 1;
  ledger()->refuse_reports = true;
  ledger()->lease_ms = 100;
  Start();
  Receiver receiver(Says(Http(200)));
  Offer(Post(receiver.Url()));
  Offer(Post(receiver.Url()));
  Await([&] { return ledger()->ready.empty(); });
  EXPECT_GT(ledger()->refused_reports, 0);
}

TEST_F(Flow, LargePayloadsThatHangLeaveRoomForSmallOnes) {
  settings_.sender_max_bytes = 4 << 20;
  Start();
  Receiver hanging(Says(""));
  Receiver healthy(Says(Http(200)));
  // Four of these would fill the budget to the byte.
  const std::string large((1 << 20) - 1024, 'x');
  for (int i = 0; i < 4; ++i) Offer(Post(hanging.Url(), large));
  Await([&] { return hanging.connections() >= 3; });

  EXPECT_THAT(Send(Post(healthy.Url())), IsAnswer(200));
  EXPECT_THAT(ledger()->ready, SizeIs(1));
}

TEST_F(Flow, ARequestDoesNotOutlastItsLease) {
  ledger()->lease_ms = 2000;
  Start();
  Receiver hanging(Says(""));
  SignedRequest request = Post(hanging.Url());
  request.set_timeout_ms(4100);
  EXPECT_THAT(Send(request), IsFailure(Outcome::RETURNED, "lease"));
  EXPECT_EQ(hanging.connections(), 0);

  request.set_timeout_ms(3000);
  const Outcome outcome = Send(request);
  EXPECT_THAT(outcome, IsFailure(Outcome::UNANSWERED, "timed out"));
  EXPECT_LT(outcome.duration_ms(), 3000);
}

TEST_F(Flow, LogsNameFailedDeliveriesButNoUrlOrHeader) {
  const auto lines = std::make_shared<spdlog::sinks::ringbuffer_sink_mt>(100);
  const auto usual = spdlog::default_logger();
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("", lines));
  Start();
  Receiver healthy(Says(Http(200)));
  Receiver failing(Says(Http(500, "hunter2")));
  const Port closed;
  for (const std::string& url : {healthy.Url(), failing.Url(), closed.Url(),
                                 closed.Url("http://hunter2@127.0.0.1")}) {
    SignedRequest request = Post(url + "/hunter2");
    request.add_headers("authorization: hunter2");
    Send(request);
  }
  sender_.reset();
  spdlog::set_default_logger(usual);

  EXPECT_THAT(
      lines->last_formatted(),
      AllOf(Contains(HasSubstr("dlv_2 answered 500")),
            Contains(HasSubstr("dlv_3 unanswered")),
            Contains(HasSubstr("dlv_4 refused")), Each(Not(HasSubstr("dlv_1"))),
            Each(Not(HasSubstr("hunter2")))));
}

}  // namespace
}  // namespace postern::sender
