#include "libs/common/domain/guard/guard.h"

#include <absl/status/statusor.h>
#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "libs/common/domain/guard/address.h"
#include "libs/common/domain/guard/url.h"
#include "tests/support/status.h"

// Every verdict here is a pure function of text. Nothing opens a socket.

namespace postern {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

absl::StatusOr<std::string> Check(const std::string& url) {
  return Must(guard::AddressGuard::Create({})).CheckUrl(url, false);
}

guard::Address At(const std::string& text) {
  return guard::Address::Parse(text).value();
}

std::string UrlOf(const std::string& address) {
  return At(address).is_v6() ? "https://[" + address + "]/"
                             : "https://" + address + "/";
}

std::string Dotted(uint32_t n) {
  return fmt::format("{}.{}.{}.{}", n >> 24, n >> 16 & 255, n >> 8 & 255,
                     n & 255);
}

rc::Gen<uint32_t> AnyIpv4() {
  return rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint32_t>());
}

TEST(Guard, StoresUrlsAsPeoplePasteThemInOneForm) {
  for (const auto& [typed, stored] : Pairs{
           {" \thttps://example.com/hook\r\n", "https://example.com/hook"},
           {"HTTPS://Example.COM/Hook?A=b", "https://example.com/Hook?A=b"},
           {"https://example.com", "https://example.com/"},
           {"https://example.com./", "https://example.com./"},
           {"https://example.com:8443/a#top", "https://example.com:8443/a"},
           {"https://my_app.example.com/", "https://my_app.example.com/"},
           {"https://bücher.example/", "https://xn--bcher-kva.example/"},
           {"https://example.com/a%2fb?c=%2f+d&e=a@b",
            "https://example.com/a%2fb?c=%2f+d&e=a@b"},
           {"https://[2606:4700::1111]:444/", "https://[2606:4700::1111]:444/"},
           {"https://93.184.216.34:444/", "https://93.184.216.34:444/"},
           {"https://10.0.0.1.example.com/", "https://10.0.0.1.example.com/"},
       }) {
    EXPECT_EQ(Must(Check(typed)), stored);
  }
  EXPECT_EQ(absl::AsciiStrToLower(Must(Check("https://example.com/é?q=é"))),
            "https://example.com/%c3%a9?q=%c3%a9");
}

TEST(Guard, NamesWhatIsWrongWithAUrl) {
  for (const auto& [url, cause] : Pairs{
           {" ", "url: is required"},
           {"example.com/hook", "url: must begin with https://"},
           {"ftp://example.com/", "url: must begin with https://"},
           {"http://example.com/", "url: must use https"},
           {"http://93.184.216.34/", "url: must use https"},
           {"https://", "url: is not a valid URL"},
           {"https://example.com:65536/", "url: is not a valid URL"},
           {"https://example.com:0/", "ort"},
           {"https://example.com/a b", "url: contains a space"},
           {"https://example.com/a\r\nHost:b", "control character"},
           {std::string("https://a.com\0.b/", 17), "control character"},
           {"https://a..example.com/", "url: the host is not a valid name"},
           {"https://\xff.example.com/", "url: the host is not a valid name"},
           {"https://" + std::string(254, 'a'), "not a valid name"},
           {"https://[2606:4700::1%25eth0]/", "must not have a zone"},
           {"https://user@example.com/", "must not contain credentials"},
           {"https://:word@93.184.216.34/", "must not contain credentials"},
           {"https://localhost/", "loopback"},
           {"https://App.LocalHost./", "loopback"},
       }) {
    EXPECT_THAT(Check(url), IsRefused(cause)) << url;
  }
}

TEST(Guard, LimitsAUrlTo2048BytesAsStored) {
  std::string url = "https://example.com/";
  url.resize(2048, 'a');
  EXPECT_EQ(Must(Check(url)), url);
  EXPECT_THAT(Check(url + "a"), IsRefused("longer than 2048 bytes"));
  EXPECT_THAT(Check(url.substr(0, 2046) + "é"), IsRefused("once encoded"));
}

TEST(Guard, NeverQuotesCredentials) {
  for (const char* url :
       {"https://me:hunter2@example.com/", "https://hunter2@10.0.0.1/",
        "hunter2:me@example.com", "https://me:hunter2/x@example.com/",
        "http://hunter2/x@example.com/", "https://me:hunter2 @example.com/",
        "https://10.0.0.1/?token=hunter2"}) {
    const absl::Status status = Check(url).status();
    EXPECT_THAT(status, IsRefused("url: ")) << url;
    EXPECT_THAT(status.ToString(), Not(HasSubstr("hunter2")));
  }
}

TEST(Guard, RefusesEveryKindOfAddressThatIsNotPublic) {
  for (const auto& [address, kind] : Pairs{
           {"127.255.255.255", "loopback"},  {"::1", "loopback"},
           {"10.255.255.255", "private"},    {"172.16.0.0", "private"},
           {"172.31.255.255", "private"},    {"192.168.1.1", "private"},
           {"fd00::1", "private"},           {"169.254.1.1", "link-local"},
           {"fe80::1", "link-local"},        {"100.64.0.0", "CGNAT"},
           {"100.127.255.255", "CGNAT"},     {"::ffff:10.0.0.1", "mapped"},
           {"2002:a00:1::", "6to4"},         {"64:ff9b::a00:1", "NAT64"},
           {"64:ff9b:1::1", "NAT64"},        {"2001:0:4136:e378::1", "Teredo"},
           {"224.0.0.1", "multicast"},       {"ff02::1", "multicast"},
           {"203.0.113.7", "documentation"}, {"2001:db8::1", "documentation"},
           {"0.0.0.0", "reserved"},          {"198.19.255.255", "reserved"},
           {"255.255.255.255", "reserved"},  {"::", "reserved"},
           {"::10.0.0.1", "reserved"},       {"fec0::1", "reserved"},
       }) {
    EXPECT_THAT(Check(UrlOf(address)), IsRefused("is a " + kind + " address"))
        << address;
  }
}

TEST(Guard, AllowsThePublicNeighboursOfRefusedBlocks) {
  for (const char* address :
       {"1.0.0.0", "9.255.255.255", "11.0.0.0", "100.63.255.255", "100.128.0.0",
        "128.0.0.0", "172.15.255.255", "172.32.0.0", "223.255.255.255",
        "2001:200::1", "2003::1"}) {
    EXPECT_EQ(Must(Check(UrlOf(address))), UrlOf(address));
  }
}

TEST(Guard, RefusesIpv4InDisguise) {
  for (const char* host :
       {"127.1", "0", "127.0.0.1.", "1.2.3.4.5", "1.2.3.256", "%31%32%37.0.0.1",
        "１２７.０.０.１", "127。0。0。1"}) {
    EXPECT_THAT(Check(fmt::format("https://{}/", host)), IsRefused("url: "))
        << host;
  }
  EXPECT_TRUE(rc::check([] {
    const uint32_t n = *AnyIpv4();
    for (const std::string& host :
         {fmt::format("{}", n), fmt::format("0{:o}", n),
          fmt::format("0X{:X}", n), fmt::format("{}.{}", n >> 24, n & 0xffffff),
          fmt::format("0{:o}.0.0.{}", n >> 24, n & 255)}) {
      RC_ASSERT(testing::Value(Check("https://" + host + "/" + Dotted(n)),
                               IsRefused("four numbers")));
    }
  }));
}

TEST(Guard, RefusesAnyIpv4AddressWrappedInIpv6) {
  EXPECT_TRUE(rc::check([] {
    const uint32_t n = *AnyIpv4();
    for (const std::string& address :
         {"::" + Dotted(n), "::ffff:" + Dotted(n), "::ffff:0:" + Dotted(n),
          "64:ff9b::" + Dotted(n), "2001::" + Dotted(n),
          fmt::format("2002:{:x}:{:x}::1", n >> 16, n & 0xffff)}) {
      RC_ASSERT(!Check(UrlOf(address)).ok());
    }
  }));
}

TEST(Guard, OnlyInternalEndpointsUseInternalNetworksOrPlainHttp) {
  const guard::AddressGuard guard = Must(guard::AddressGuard::Create(
      {.internal_cidrs = " 10.1.0.0/16, fd00::/8,\r\n192.168.0.7,"}));
  for (const char* url : {"https://10.1.2.3/", "http://[fd00::5]/",
                          "http://192.168.0.7/", "http://billing.svc/"}) {
    EXPECT_EQ(Must(guard.CheckUrl(url, true)), url);
    EXPECT_THAT(guard.CheckUrl(url, false), IsRefused("marked internal"));
  }
  for (const char* url : {"https://10.2.0.0/", "https://192.168.0.8/",
                          "https://[::ffff:10.1.2.3]/", "http://localhost/"}) {
    EXPECT_THAT(guard.CheckUrl(url, true), IsRefused("not in internal_cidrs"));
  }
}

TEST(Guard, AllowLoopbackOpensLoopbackAndNothingElse) {
  const guard::AddressGuard guard =
      Must(guard::AddressGuard::Create({.allow_loopback = true}));
  for (const char* url :
       {"http://127.0.0.1:81/", "http://localhost/", "https://[::1]/"}) {
    EXPECT_EQ(Must(guard.CheckUrl(url, false)), url);
  }
  for (const char* url : {"http://example.com/", "https://10.0.0.1/",
                          "http://0.0.0.0/", "http://me@127.0.0.1/"}) {
    EXPECT_THAT(guard.CheckUrl(url, false), IsRefused("url: "));
  }
}

TEST(Guard, KeepsOnlyThePermittedAddressesOfAName) {
  const guard::AddressGuard guard = Must(guard::AddressGuard::Create({}));
  const guard::Destination target =
      Must(guard.Admit("https://example.com/", false));
  EXPECT_THAT(
      Must(guard.Permitted(target, std::vector{At("10.0.0.1"), At("1.0.0.0")})),
      ElementsAre(At("1.0.0.0")));
  EXPECT_THAT(guard.Permitted(target, std::vector{At("10.0.0.1"), At("::1")}),
              IsRefused("10.0.0.1 is a private address"));
}

TEST(Guard, NamesABadNetwork) {
  for (const auto& [cidrs, cause] : Pairs{
           {"10.0.0.0/8,office", "internal_cidrs: \"office\" is not a network"},
           {"10.0.0.0/33", "from 0 to 32"},
           {"fd00::/", "from 0 to 128"},
           {"10.1.2.3/8", "the network is 10.0.0.0/8"},
       }) {
    EXPECT_THAT(
        guard::AddressGuard::Create({.internal_cidrs = std::string(cidrs)}),
        IsRefused(cause));
  }
}

TEST(Network, ContainsExactlyTheAddressesThatShareItsPrefix) {
  EXPECT_TRUE(rc::check([] {
    const uint32_t inside = *AnyIpv4();
    const int flipped = *rc::gen::resize(100, rc::gen::inRange(0, 32));
    const int free = *rc::gen::resize(100, rc::gen::inRange(0, 33));
    const auto first = static_cast<uint32_t>(uint64_t{inside} >> free << free);
    const guard::Network network = Must(
        guard::Network::Parse(fmt::format("{}/{}", Dotted(first), 32 - free)));
    RC_ASSERT(network.Contains(At(Dotted(inside))));
    RC_ASSERT(network.Contains(At(Dotted(inside ^ 1U << flipped))) ==
              (flipped < free));
  }));
}

// The sender parses what registration stored, so this is why the two agree.
TEST(Url, ParsesItsOwnTextToTheSameUrl) {
  const auto piece = rc::gen::weightedOneOf<std::string>(
      {{30, rc::gen::element<std::string>("a", "B", "com", "é", "1", "0x", ".",
                                          "/", "/../", "?", "#", "@", ":", "%",
                                          "%2e", "\\", "[::1]", "8.8.8.8")},
       {1, rc::gen::arbitrary<std::string>()}});
  EXPECT_TRUE(rc::check([&] {
    std::string typed = "https://";
    for (int n = *rc::gen::inRange(1, 12); n > 0; --n) typed += *piece;
    const absl::StatusOr<guard::Url> url = guard::Url::Parse(typed);
    RC_PRE(url.ok());
    RC_ASSERT(std::ranges::all_of(url->text, absl::ascii_isgraph));

    const guard::Url again = Must(guard::Url::Parse(url->text));
    RC_ASSERT(again.text == url->text);
    RC_ASSERT(again.host == url->host);
    RC_ASSERT(again.port == url->port);
    RC_ASSERT(again.has_credentials == url->has_credentials);
  }));
}

}  // namespace
}  // namespace postern
