// How the sender picks among a name's addresses, all of which are on loopback.

#include <sys/socket.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "libs/common/domain/guard/address.h"
#include "services/sender/egress.h"
#include "services/sender/exchange.h"
#include "tests/services/sender/fixture.h"
#include "tests/services/sender/receiver.h"
#include "tests/support/status.h"

namespace postern::sender {
namespace {

std::vector<guard::Address> Parsed(const std::vector<std::string>& texts) {
  std::vector<guard::Address> addresses;
  addresses.reserve(texts.size());
  for (const std::string& text : texts)
    addresses.push_back(guard::Address::Parse(text).value());
  return addresses;
}

SignedRequest ByName(const Port& port) {
  SignedRequest request = Post(port.Url("http://app.test"));
  request.set_internal(true);
  return request;
}

// A port whose queue of connections is full, so the kernel ignores new ones.
class SilentPort : public Port {
 public:
  explicit SilentPort(const Binding& binding) : Port(binding) {
    sockaddr_storage storage{};
    auto* self = reinterpret_cast<sockaddr*>(&storage);
    socklen_t size = sizeof storage;
    getsockname(socket(), self, &size);
    listen(socket(), 0);
    EXPECT_EQ(connect(filler_.socket(), self, size), 0);
  }

 private:
  const Port filler_;
};

using Addresses = SenderTest;

TEST_F(Addresses, TheFirstAttemptPassesOverThoseThatAreSilent) {
  Receiver live(Says(Http(200)));
  const SilentPort first({"127.0.0.2", live.number()});
  const SilentPort second({"127.0.0.3", live.number()});
  Start([](const std::string&) {
    return Parsed({"127.0.0.2", "127.0.0.3", "127.0.0.1"});
  });
  EXPECT_THAT(Send(ByName(live)), IsAnswer(200));
  EXPECT_THAT(Send(ByName(live)), IsAnswer(200));
  EXPECT_EQ(live.connections(), 1);
}

TEST_F(Addresses, TheFirstAttemptPassesOverOneThatRefuses) {
  Receiver live(Says(Http(200)));
  const Port closed({"127.0.0.2", live.number()});
  Start([](const std::string&) { return Parsed({"127.0.0.2", "127.0.0.1"}); });
  EXPECT_THAT(Send(ByName(live)), IsAnswer(200));
}

TEST_F(Addresses, OneThatHasConnectedIsGivenTheWholeTimeout) {
  Receiver slow(Says(""));
  const Port unused({"127.0.0.2", slow.number()});
  Start([](const std::string&) { return Parsed({"127.0.0.1", "127.0.0.2"}); });
  SignedRequest request = ByName(slow);
  request.set_timeout_ms(2000);
  EXPECT_THAT(Send(request), IsFailure(Outcome::UNANSWERED, "timed out"));
}

TEST_F(Addresses, ABusyEndpointFollowsItsNameToANewOne) {
  Receiver before(Says(Http(200)));
  Receiver after(Says(Http(202)), nullptr, {"127.0.0.2", before.number()});
  const auto moved = std::make_shared<std::atomic<bool>>(false);
  const auto lookups = std::make_shared<std::atomic<int>>(0);
  Start(
      [=](const std::string&) {
        ++*lookups;
        return Parsed({*moved ? "127.0.0.2" : "127.0.0.1"});
      },
      {.answer_life = std::chrono::milliseconds(200)});

  // An answer that is renewed and has not changed costs no connection.
  while (*lookups < 3) ASSERT_THAT(Send(ByName(before)), IsAnswer(200));
  EXPECT_EQ(before.connections(), 1);

  *moved = true;
  Await([&] { return Send(ByName(before)).status_code() == 202; });
  EXPECT_THAT(Send(ByName(before)), IsAnswer(202));
  EXPECT_EQ(after.connections(), 1);
}

TEST(Tunnel, IsReplacedAfterAMinute) {
  const Egress egress = Must(Egress::Create({}));
  const guard::Url proxy = Must(guard::Url::Parse("http://proxy.test:3128"));
  const Exchange exchange(egress, {});
  const Clock::time_point later =
      exchange.created_at() + std::chrono::minutes(1);
  EXPECT_TRUE(exchange.Follows({.proxy = &proxy}, exchange.created_at()));
  EXPECT_FALSE(exchange.Follows({.proxy = &proxy}, later));
  EXPECT_TRUE(exchange.Follows({}, later));
}

}  // namespace
}  // namespace postern::sender
