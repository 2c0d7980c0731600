#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "libs/common/domain/guard/address.h"
#include "libs/common/domain/guard/guard.h"
#include "libs/common/domain/guard/nat64.h"
#include "libs/common/platform/settings/settings.h"
#include "tests/support/status.h"

// Every verdict here is a pure function of text. Nothing opens a socket.

namespace postern {
namespace {

class Site : public testing::Test {
 protected:
  absl::StatusOr<guard::AddressGuard> Create() const {
    return guard::AddressGuard::Create(settings_);
  }

  // The verdict on an address that a receiver's name has resolved to.
  absl::Status Judge(const std::string& address, bool internal = false) const {
    const guard::AddressGuard site = Must(Create());
    return site.CheckAddress(Must(site.Admit("https://app.test/", internal)),
                             guard::Address::Parse(address).value());
  }

  settings::Settings settings_ = settings::DefaultSettings();
};

using DeniedRanges = Site;

TEST_F(DeniedRanges, AreRefusedAlthoughTheyLookPublic) {
  settings_.denied_cidrs = "34.118.224.0/20, 2600:1f00::/56";
  for (const char* address :
       {"34.118.224.0", "34.118.239.255", "2600:1f00::1"}) {
    EXPECT_THAT(Judge(address), IsRefused("is in denied_cidrs")) << address;
    EXPECT_THAT(Judge(address, true), IsRefused("not in internal_cidrs"));
  }
  for (const char* address : {"34.118.223.255", "34.118.240.0", "2600:1f01::"})
    EXPECT_TRUE(Judge(address).ok()) << address;
  EXPECT_THAT(Must(Create()).Admit("https://34.118.224.1/", false),
              IsRefused("url: 34.118.224.1 is in denied_cidrs"));
}

TEST_F(DeniedRanges, AreOpenToInternalEndpointsThroughInternalCidrs) {
  settings_.denied_cidrs = "34.118.224.0/20";
  settings_.internal_cidrs = "34.118.224.7";
  EXPECT_TRUE(Judge("34.118.224.7", true).ok());
  EXPECT_THAT(Judge("34.118.224.7"), IsRefused("denied_cidrs"));
  EXPECT_THAT(Judge("34.118.224.8", true), IsRefused("denied_cidrs"));
}

TEST_F(DeniedRanges, ABadOneIsNamed) {
  settings_.denied_cidrs = "pods";
  EXPECT_THAT(Create(), IsRefused("denied_cidrs: \"pods\" is not a network"));
}

using Nat64 = Site;

TEST_F(Nat64, UnwrapsTheExamplesOfRfc6052) {
  for (const auto& [prefix, address] :
       std::vector<std::pair<std::string, std::string>>{
           {"2001:db8::/32", "2001:db8:c000:221::"},
           {"2001:db8:100::/40", "2001:db8:1c0:2:21::"},
           {"2001:db8:122::/48", "2001:db8:122:c000:2:2100::"},
           {"2001:db8:122:300::/56", "2001:db8:122:3c0:0:221::"},
           {"2001:db8:122:344::/64", "2001:db8:122:344:c0:2:2100::"},
           {"2001:db8:122:344::/96", "2001:db8:122:344::192.0.2.33"},
       }) {
    EXPECT_EQ(Must(guard::Nat64Prefix::Parse(prefix))
                  .Unwrap(guard::Address::Parse(address).value()),
              guard::Address::Parse("192.0.2.33"))
        << prefix;
  }
}

TEST_F(Nat64, TheWellKnownPrefixIsJudgedByTheEmbeddedAddress) {
  settings_.allow_loopback = true;
  settings_.denied_cidrs = "34.118.224.0/20";
  EXPECT_TRUE(Judge("64:ff9b::93.184.216.34").ok());
  EXPECT_THAT(Judge("64:ff9b::10.0.0.1"), IsRefused("10.0.0.1 is a private"));
  EXPECT_THAT(Judge("64:ff9b::169.254.0.1"), IsRefused("link-local"));
  EXPECT_THAT(Judge("64:ff9b::127.0.0.1"), IsRefused("loopback"));
  EXPECT_THAT(Judge("64:ff9b::34.118.224.1"), IsRefused("denied_cidrs"));
  EXPECT_THAT(Judge("64:ff9b:1::93.184.216.34"), IsRefused("a NAT64 address"));

  settings_.nat64_cidrs = "";
  EXPECT_THAT(Judge("64:ff9b::93.184.216.34"), IsRefused("a NAT64 address"));
}

TEST_F(Nat64, APrefixThatLooksPublicHidesNoPrivateAddress) {
  settings_.nat64_cidrs = "2600:64::/96,fd00:64::/96";
  EXPECT_TRUE(Judge("2600:64::93.184.216.34").ok());
  EXPECT_TRUE(Judge("fd00:64::93.184.216.34").ok());
  EXPECT_THAT(Judge("2600:64::10.0.0.1"), IsRefused("private"));
  EXPECT_THAT(Must(Create()).Admit("https://[2600:64::a00:1]/", false),
              IsRefused("private"));
}

TEST_F(Nat64, InternalCidrsMayNameEitherSpelling) {
  settings_.internal_cidrs = "10.1.0.0/16,64:ff9b::10.2.0.0/112";
  for (const char* address : {"64:ff9b::10.1.0.1", "64:ff9b::10.2.0.1"}) {
    EXPECT_TRUE(Judge(address, true).ok()) << address;
    EXPECT_THAT(Judge(address), IsRefused("private"));
  }
  EXPECT_THAT(Judge("64:ff9b::10.3.0.1", true), IsRefused("internal_cidrs"));
}

TEST_F(Nat64, ABadPrefixIsNamed) {
  for (const char* prefix : {"64:ff9b::/80", "64:ff9b::", "10.0.0.0/32"}) {
    settings_.nat64_cidrs = prefix;
    EXPECT_THAT(Create(), IsRefused("nat64_cidrs: ")) << prefix;
  }
}

}  // namespace
}  // namespace postern
