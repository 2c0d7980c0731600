#include "libs/common/domain/guard/proxies.h"

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "tests/support/status.h"

namespace postern {
namespace {

std::string ClientOf(std::string_view peer, std::string_view forwarded_for) {
  return Must(guard::TrustedProxies::Parse("10.0.0.0/8, fd00::/8"))
      .ClientOf(peer, forwarded_for);
}

TEST(TrustedProxies, BelieveNoOtherPeer) {
  EXPECT_EQ(ClientOf("192.0.2.1", "203.0.113.9"), "192.0.2.1");
}

TEST(TrustedProxies, StopAtTheFirstAddressThatIsNotTheirs) {
  EXPECT_EQ(ClientOf("10.0.0.1", "10.9.9.9, 192.0.2.1,203.0.113.9, fd00::2"),
            "203.0.113.9");
  EXPECT_EQ(ClientOf("10.0.0.1", "10.0.0.3, 10.0.0.2"), "10.0.0.3");
  EXPECT_EQ(ClientOf("10.0.0.1", ""), "10.0.0.1");
}

TEST(TrustedProxies, ReadPortsBracketsAndMappedAddresses) {
  EXPECT_EQ(ClientOf("::ffff:10.0.0.1", "203.0.113.9:4711"), "203.0.113.9");
  EXPECT_EQ(ClientOf("fd00::1", " [2001:DB8::1]:443 "), "2001:db8::1");
}

TEST(TrustedProxies, PassOnNothingButAnAddress) {
  for (const char* text : {"192.0.2.1, unknown", "[", ",", "<b>"})
    EXPECT_EQ(ClientOf("10.0.0.1", text), "10.0.0.1") << text;
}

}  // namespace
}  // namespace postern
