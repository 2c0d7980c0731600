#include <filesystem>

#include "tests/services/sender/fixture.h"
#include "tests/services/sender/receiver.h"

namespace postern::sender {
namespace {

using CaBundle = SenderTest;

TEST_F(CaBundle, AChangeAddsTrustAndWithdrawsItFromOpenConnections) {
  const Certificate retired("app.test");
  const Certificate successor("app.test");
  settings_.ca_bundle = retired.path();
  Start();
  Receiver old_receiver(Says(Http(200)), &retired);
  Receiver new_receiver(Says(Http(200)), &successor);
  const auto send = [&](const Receiver& receiver) {
    return Send(Post(receiver.Url("https://app.test")));
  };
  ASSERT_THAT(send(old_receiver), IsAnswer(200));
  ASSERT_THAT(send(new_receiver),
              IsFailure(Outcome::UNANSWERED, "certificate"));

  std::filesystem::rename(successor.path(), settings_.ca_bundle);
  Await([&] { return send(old_receiver).kind() != Outcome::ANSWERED; });
  EXPECT_THAT(send(old_receiver),
              IsFailure(Outcome::UNANSWERED, "certificate"));
  EXPECT_THAT(send(new_receiver), IsAnswer(200));
}

}  // namespace
}  // namespace postern::sender
