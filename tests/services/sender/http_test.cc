#include <absl/time/clock.h>
#include <sys/resource.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "libs/common/domain/guard/url.h"
#include "libs/common/platform/settings/settings.h"
#include "services/sender/egress.h"
#include "services/sender/exchange.h"
#include "services/sender/job.h"
#include "services/sender/multi.h"
#include "services/sender/sender.h"
#include "tests/services/sender/fixture.h"
#include "tests/services/sender/receiver.h"
#include "tests/support/status.h"

namespace postern::sender {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::SizeIs;
using ::testing::StartsWith;

SignedRequest Impatient(const std::string& url) {
  SignedRequest request = Post(url);
  request.set_timeout_ms(1000);
  return request;
}

SignedRequest Internal(const std::string& url) {
  SignedRequest request = Post(url);
  request.set_internal(true);
  return request;
}

class Responses : public SenderTest {
  void SetUp() override { Start(); }
};

TEST_F(Responses, ReportsBytesThatAreNotText) {
  const std::string bytes("\xff\0\xc3(", 4);
  Receiver receiver(Says(Http(201, bytes, "Retry-After: \xff\r\n")));
  const Outcome outcome = Send(Post(receiver.Url()));
  EXPECT_THAT(outcome, IsAnswer(201));
  EXPECT_EQ(outcome.response(), bytes);
  EXPECT_THAT(receiver.requests(), SizeIs(1));
}

TEST_F(Responses, StopsReadingAHugeBodyAndLetsTheStatusDecide) {
  std::atomic<bool> cut_off = false;
  Receiver receiver([&](Peer& peer) {
    peer.Write("HTTP/1.1 200 OK\r\nContent-Length: 1073741824\r\n\r\n");
    const std::string mebibyte(1 << 20, 'x');
    for (int i = 0; i < 64 && !cut_off; ++i) cut_off = !peer.Write(mebibyte);
  });
  const Outcome outcome = Send(Post(receiver.Url()));
  EXPECT_THAT(outcome, IsAnswer(200));
  EXPECT_EQ(outcome.response(), std::string(4096, 'x'));
  Await([&] { return cut_off.load(); });
}

TEST_F(Responses, StopsReadingAHugeHeader) {
  std::string header = "HTTP/1.1 200 OK\r\n";
  while (header.size() < 100'000) header += "X-Padding: 0123456789\r\n";
  Receiver receiver(Says(header));
  EXPECT_THAT(Send(Post(receiver.Url())),
              IsFailure(Outcome::UNANSWERED, "header is too long"));
}

TEST_F(Responses, OneDeadlineEndsAnAnswerThatNeverFinishes) {
  Receiver silent(Says(""));
  Receiver dripping([](Peer& peer) {
    peer.Write("HTTP/1.1 200 OK\r\n");
    while (peer.Write("x")) absl::SleepFor(absl::Milliseconds(20));
  });
  Receiver stalled(Says("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\npart"));
  for (const Receiver* receiver : {&silent, &dripping, &stalled})
    Offer(Impatient(receiver->Url()));

  EXPECT_THAT(AwaitOutcome(1), IsFailure(Outcome::UNANSWERED, "timed out"));
  EXPECT_GE(AwaitOutcome(1).duration_ms(), 990);
  EXPECT_THAT(AwaitOutcome(2), IsFailure(Outcome::UNANSWERED, "timed out"));
  EXPECT_THAT(AwaitOutcome(3), IsAnswer(200));
}

TEST_F(Responses, WhatIsNotAWholeHeaderIsNoAnswer) {
  for (const char* bytes :
       {"", "220 mail.example ESMTP\r\n",
        "HTTP/1.1 200 OK\r\nDate: ", "HTTP/1.1 100 Continue\r\n\r\n"}) {
    Receiver receiver([&](Peer& peer) {
      peer.Write(bytes);
      peer.Close();
    });
    EXPECT_THAT(Send(Post(receiver.Url())), IsFailure(Outcome::UNANSWERED, ""))
        << bytes;
  }
}

TEST_F(Responses, DoesNotFollowARedirect) {
  Receiver second(Says(Http(200)));
  Receiver first(Says(Http(302, "", "Location: " + second.Url() + "\r\n")));
  EXPECT_THAT(Send(Post(first.Url())), IsAnswer(302));
  EXPECT_EQ(second.connections(), 0);
}

TEST_F(Responses, PassesOnTheFinalRetryAfterUpToItsLimit) {
  Receiver date(
      Says(Http(429, "", "RETRY-after:  Fri, 31 Dec 1999 23:59:59 GMT \r\n")));
  EXPECT_EQ(Send(Post(date.Url())).retry_after(),
            "Fri, 31 Dec 1999 23:59:59 GMT");

  Receiver huge(
      Says(Http(503, "", "Retry-After: " + std::string(999, '9') + "\r\n")));
  EXPECT_EQ(Send(Post(huge.Url())).retry_after(), std::string(128, '9'));

  Receiver interim(
      Says("HTTP/1.1 103 Hints\r\nRetry-After: 5\r\n\r\n" + Http(500)));
  const Outcome outcome = Send(Post(interim.Url()));
  EXPECT_THAT(outcome, IsAnswer(500));
  EXPECT_EQ(outcome.retry_after(), "");
}

TEST_F(Responses, DiscardsTheBodyWhenToldTo) {
  Receiver receiver(Says(Http(200, "your code is 123456")));
  SignedRequest request = Post(receiver.Url());
  EXPECT_EQ(Send(request).response(), "your code is 123456");
  request.set_discard_response(true);
  EXPECT_EQ(Send(request).response(), "");
}

using Transport = SenderTest;

TEST_F(Transport, PostsALargeBodyIntactWithoutAskingFirst) {
  Start();
  Receiver receiver(Says(Http(200)));
  std::string body((1 << 20) + 200, 'x');
  body[7] = '\0';
  SignedRequest request = Post(receiver.Url() + "?a=%2f", body);
  request.add_headers("webhook-id: dlv_1");
  request.add_headers("x-empty: ");
  EXPECT_THAT(Send(request), IsAnswer(200));

  const Received received = receiver.requests().at(0);
  EXPECT_TRUE(received.body == body);
  EXPECT_THAT(received.header,
              AllOf(StartsWith("POST /hook?a=%2f HTTP/1.1\r\n"),
                    HasSubstr("\r\nwebhook-id: dlv_1\r\nx-empty:\r\n"),
                    Not(HasSubstr("Expect")), Not(HasSubstr("urlencoded"))));
}

TEST_F(Transport, ReachesHostsAsPeopleTypeThem) {
  Start();
  Receiver receiver(Says(Http(200)));
  for (const auto& [origin, host] :
       {std::pair{" HTTP://My_App.Test", "Host: my_app.test:"},
        std::pair{"http://bücher.test", "Host: xn--bcher-kva.test:"},
        std::pair{"http://app.test.", "Host: app.test.:"}}) {
    ASSERT_THAT(Send(Internal(receiver.Url(origin))), IsAnswer(200));
    EXPECT_THAT(receiver.requests().back().header, HasSubstr(host));
  }
}

TEST_F(Transport, KeepsAConnectionAlive) {
  Start();
  Receiver receiver(Says(Http(200, std::string(10'000, 'x'))));
  for (int i = 0; i < 3; ++i)
    EXPECT_THAT(Send(Post(receiver.Url())), IsAnswer(200));
  EXPECT_EQ(receiver.connections(), 1);
}

TEST_F(Transport, AKeptAliveConnectionThatWasClosedIsNoFailure) {
  Start();
  Receiver when_idle([](Peer& peer) {
    peer.Write(Http(200));
    peer.Close();
  });
  Receiver as_it_is_reused([](Peer& peer) {
    if (peer.requests() > 1) return peer.Close();
    peer.Write(Http(200));
  });
  for (Receiver* receiver : {&when_idle, &as_it_is_reused}) {
    for (int i = 0; i < 3; ++i)
      EXPECT_THAT(Send(Post(receiver->Url())), IsAnswer(200));
    EXPECT_EQ(receiver->connections(), 3);
    EXPECT_EQ(receiver->requests().back().body, "{}");
  }
}

TEST_F(Transport, AClosedPortOrAnUnknownNameIsTheReceiversFailure) {
  Start([](const std::string&) { return absl::NotFoundError("no such name"); });
  const Port closed;
  EXPECT_THAT(Send(Post(closed.Url())),
              IsFailure(Outcome::UNANSWERED, "connect"));
  EXPECT_THAT(Send(Post(closed.Url("https://gone.test"))),
              IsFailure(Outcome::UNANSWERED, "name lookup: no such name"));
}

TEST_F(Transport, TrustsTheBundleForTheRightNameOnly) {
  const Certificate trusted("app.test");
  const Certificate stranger("app.test");
  settings_.ca_bundle = trusted.path();
  Start();
  Receiver receiver(Says(Http(200)), &trusted);
  Receiver impostor(Says(Http(200)), &stranger);

  EXPECT_THAT(Send(Post(receiver.Url("https://app.test"))), IsAnswer(200));
  EXPECT_THAT(Send(Post(receiver.Url("https://other.test"))),
              IsFailure(Outcome::UNANSWERED, "certificate"));
  EXPECT_THAT(Send(Post(impostor.Url("https://app.test"))),
              IsFailure(Outcome::UNANSWERED, "certificate"));
  EXPECT_THAT(receiver.requests(), SizeIs(1));
}

TEST_F(Transport, ABadSettingStopsStartUpByName) {
  const auto create = [&](std::string settings::Settings::* field,
                          const char* value) {
    settings::Settings settings = settings_;
    settings.*field = value;
    return Sender::Create(settings).status();
  };
  EXPECT_THAT(create(&settings::Settings::ca_bundle, "/no/such.pem"),
              IsRefused("ca_bundle: cannot read"));
  EXPECT_THAT(create(&settings::Settings::ca_bundle, "/dev/null"),
              IsRefused("ca_bundle: \"/dev/null\" is not a file of PEM"));
  EXPECT_THAT(create(&settings::Settings::egress_proxy, "proxy.test:3128"),
              IsRefused("egress_proxy: must begin with"));
  EXPECT_THAT(create(&settings::Settings::internal_cidrs, "office"),
              IsRefused("internal_cidrs: "));
}

TEST_F(Transport, JudgesANameByItsAddresses) {
  settings_.allow_loopback = false;
  settings_.internal_cidrs = "127.0.0.1";
  Start();
  Receiver receiver(Says(Http(200)));
  EXPECT_THAT(Send(Post(receiver.Url("https://app.test"))),
              IsFailure(Outcome::REFUSED, "loopback"));
  EXPECT_THAT(Send(Post(receiver.Url())),
              IsFailure(Outcome::REFUSED, "loopback"));
  EXPECT_EQ(receiver.connections(), 0);
  EXPECT_THAT(Send(Internal(receiver.Url("http://app.test"))), IsAnswer(200));
}

// Goes round Egress::Plan, to reach the checks that stand behind it.
class Socket : public testing::Test {
 protected:
  Outcome Exchanged(const std::string& url, bool internal) {
    Job job{Post(url)};
    const guard::Destination target{Must(guard::Url::Parse(url)), internal};
    exchange_.Prepare(job, target, {}, std::chrono::seconds(60));
    multi_->Add(exchange_.easy());
    std::optional<Multi::Ended> ended;
    while (!(ended = multi_->TakeEnded()))
      multi_->Poll(Clock::now() + std::chrono::seconds(1));
    return exchange_.Finish(ended->code);
  }

  const Egress egress_ = Must(Egress::Create({.internal_cidrs = "127.0.0.1"}));
  const std::unique_ptr<Multi> multi_ = Must(Multi::Create());
  Exchange exchange_{egress_, {}};
};

TEST_F(Socket, IsJudgedBeforeItIsOpenedAndWhenItIsReused) {
  Receiver receiver(Says(Http(200)));
  EXPECT_THAT(Exchanged(receiver.Url(), false),
              IsFailure(Outcome::REFUSED, "loopback"));
  EXPECT_THAT(Exchanged(receiver.Url(), true), IsAnswer(200));
  EXPECT_THAT(Exchanged(receiver.Url(), false),
              IsFailure(Outcome::REFUSED, "loopback"));
  EXPECT_EQ(receiver.connections(), 1);
  EXPECT_THAT(receiver.requests(), SizeIs(1));
}

TEST_F(Socket, WithoutAFileDescriptorIsReturned) {
  const Port port;
  // libcurl spends a descriptor on learning, once, whether IPv6 works.
  ASSERT_THAT(Exchanged(port.Url(), true), IsFailure(Outcome::UNANSWERED, ""));

  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit none{3, usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  const Outcome outcome = Exchanged(port.Url(), true);
  setrlimit(RLIMIT_NOFILE, &usual);
  EXPECT_THAT(outcome, IsFailure(Outcome::RETURNED, "Too many open files"));
}

class Proxy : public SenderTest {
 protected:
  void StartBehind(const Port& proxy) {
    settings_.egress_proxy = proxy.Url("http://me:word@proxy.test");
    Start();
  }

  void TearDown() override {
    sender_.reset();
    for (const char* name : {"http_proxy", "ALL_PROXY", "no_proxy"})
      unsetenv(name);
  }

  Receiver receiver_{Says(Http(200))};
};

TEST_F(Proxy, InTheEnvironmentIsIgnored) {
  Receiver proxy(Says(Http(202)));
  setenv("http_proxy", proxy.Url().c_str(), 1);
  setenv("ALL_PROXY", proxy.Url().c_str(), 1);
  Start();
  EXPECT_THAT(Send(Post(receiver_.Url())), IsAnswer(200));
  EXPECT_EQ(proxy.connections(), 0);
}

TEST_F(Proxy, CarriesAllButInternalEndpointsWhateverNoProxySays) {
  setenv("no_proxy", "*", 1);
  Receiver proxy(Says(Http(202)));
  StartBehind(proxy);
  EXPECT_THAT(Send(Post(receiver_.Url())), IsAnswer(202));
  EXPECT_THAT(proxy.requests().at(0).header,
              AllOf(StartsWith("POST " + receiver_.Url()),
                    HasSubstr("Proxy-Authorization: Basic bWU6d29yZA==")));

  EXPECT_THAT(Send(Internal(receiver_.Url())), IsAnswer(200));
  EXPECT_THAT(receiver_.requests().at(0).header, Not(HasSubstr("Proxy")));
}

TEST_F(Proxy, IsNotAskedForANameThatTheGuardRefuses) {
  settings_.allow_loopback = false;
  Receiver proxy(Says(Http(200)));
  StartBehind(proxy);
  EXPECT_THAT(Send(Post(receiver_.Url("https://app.test"))),
              IsFailure(Outcome::REFUSED, "loopback"));
  EXPECT_EQ(proxy.connections(), 0);
}

TEST_F(Proxy, ThatIsTheGuardIsGivenNamesThatOnlyItCanResolve) {
  Receiver proxy(Says(Http(403)));
  settings_.allow_loopback = false;
  settings_.egress_proxy = proxy.Url();
  settings_.egress_proxy_is_guard = true;
  Start([](const std::string&) { return absl::NotFoundError("no such name"); });

  // An address is still judged, and an internal endpoint still goes direct.
  EXPECT_THAT(Send(Post(receiver_.Url("https://127.0.0.1"))),
              IsFailure(Outcome::REFUSED, "loopback"));
  EXPECT_THAT(Send(Internal(receiver_.Url("https://app.test"))),
              IsFailure(Outcome::UNANSWERED, "no such name"));
  EXPECT_EQ(proxy.connections(), 0);

  EXPECT_THAT(Send(Post(receiver_.Url("https://app.test"))),
              IsFailure(Outcome::UNANSWERED, "403"));
  EXPECT_THAT(proxy.requests().at(0).header, StartsWith("CONNECT app.test:"));
}

TEST_F(Proxy, CannotBeTheGuardUnlessThereIsOne) {
  settings_.egress_proxy_is_guard = true;
  EXPECT_THAT(Sender::Create(settings_).status(),
              IsRefused("egress_proxy_is_guard: needs egress_proxy"));
}

TEST_F(Proxy, ThatIsDownChargesNobody) {
  const Port down;
  StartBehind(down);
  Offer(Post(receiver_.Url()));
  Offer(Post(receiver_.Url("https://app.test")));
  for (const int sequence : {1, 2}) {
    EXPECT_THAT(AwaitOutcome(sequence),
                IsFailure(Outcome::RETURNED, "egress_proxy: "));
  }
  EXPECT_EQ(receiver_.connections(), 0);
}

TEST_F(Proxy, ThatWantsOtherCredentialsChargesNobody) {
  Receiver proxy(Says(Http(407, "", "Proxy-Authenticate: Basic\r\n")));
  StartBehind(proxy);
  Offer(Post(receiver_.Url()));
  Offer(Post(receiver_.Url("https://app.test")));
  for (const int sequence : {1, 2})
    EXPECT_THAT(AwaitOutcome(sequence), IsFailure(Outcome::RETURNED, "407"));
}

TEST_F(Proxy, ThatCannotReachTheReceiverChargesTheReceiver) {
  std::atomic<int> asked = 0;
  Receiver proxy([&](Peer& peer) {
    if (++asked == 1) peer.Write(Http(502));
  });
  StartBehind(proxy);
  const std::string url = receiver_.Url("https://app.test");
  EXPECT_THAT(Send(Post(url)), IsFailure(Outcome::UNANSWERED, "502"));
  EXPECT_THAT(Send(Impatient(url)), IsFailure(Outcome::UNANSWERED, "time"));
}

}  // namespace
}  // namespace postern::sender
