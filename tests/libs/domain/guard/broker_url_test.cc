#include "libs/common/domain/guard/broker_url.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/support/status.h"

// Every verdict here is a pure function of text. Nothing opens a socket.

namespace postern {
namespace {

using guard::Protocol;

absl::StatusOr<guard::BrokerUrl> Admit(Protocol protocol,
                                       const std::string& url) {
  return guard::BrokerUrl::Admit(Must(guard::AddressGuard::Create({})),
                                 protocol, url, false);
}

TEST(BrokerUrl, IsStoredInOneFormHoweverItWasPasted) {
  const std::string stored =
      "kafkas://a.example.com:9093,b.example.com:443/orders";
  for (const std::string& pasted :
       {stored,
        std::string(" KAFKAS://A.example.com, b.example.com:443/orders\n")})
    EXPECT_EQ(Must(Admit(Protocol::kKafka, pasted)).text, stored);

  const auto amqp = Must(Admit(Protocol::kAmqp, "amqps://[2606:4700::1]/%2f"));
  EXPECT_EQ(amqp.text, "amqps://[2606:4700::1]:5671/%2F");
  EXPECT_EQ(amqp.path, "/");
  EXPECT_TRUE(
      Must(Admit(Protocol::kSmtp, "smtp+starttls://example.com")).tls());
}

TEST(BrokerUrl, EachHostMustBePublic) {
  EXPECT_THAT(Admit(Protocol::kKafka, "kafkas://example.com,10.0.0.1/t"),
              IsRefused("10.0.0.1 is a private address"));
  EXPECT_THAT(Admit(Protocol::kAmqp, "amqps://localhost"),
              IsRefused("loopback"));
  EXPECT_THAT(Admit(Protocol::kSmtp, "smtps://0177.0.0.1"),
              IsRefused("four numbers"));
}

TEST(BrokerUrl, NeedsTlsAndNamesTheSchemeThatHasIt) {
  EXPECT_THAT(Admit(Protocol::kKafka, "kafka://example.com/t"),
              IsRefused("must use kafkas"));
  EXPECT_THAT(Admit(Protocol::kAmqp, "amqp://example.com"),
              IsRefused("must use amqps"));
  EXPECT_THAT(Admit(Protocol::kSmtp, "smtp://example.com"),
              IsRefused("must use smtps"));
}

TEST(BrokerUrl, RefusesWhatItsProtocolCannotTake) {
  EXPECT_THAT(Admit(Protocol::kKafka, "amqps://example.com"),
              IsRefused("must begin with kafkas:// or kafka://"));
  EXPECT_THAT(Admit(Protocol::kAmqp, "amqps://me:secret@example.com"),
              IsRefused("must not contain credentials"));
  EXPECT_THAT(Admit(Protocol::kAmqp, "amqps://a.example.com,b.example.com"),
              IsRefused("too many hosts"));
  EXPECT_THAT(Admit(Protocol::kKafka, "kafkas:///t"),
              IsRefused("lacks a host"));
}

}  // namespace
}  // namespace postern
