#include "libs/common/domain/guard/address.h"

#include <absl/strings/numbers.h>
#include <arpa/inet.h>
#include <netinet/in.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::guard {
namespace {

using Bytes = std::array<uint8_t, 16>;

// After IANA's special-purpose address registries. The first match wins.
//
// The IPv6 blocks that wrap an IPv4 address are never public, whatever they
// wrap: where they lead is up to a gateway that the guard cannot see.
constexpr auto kBlocks =
    std::to_array<std::pair<std::string_view, std::string_view>>({
        {"127.0.0.0/8", kLoopback},
        {"10.0.0.0/8", "private"},
        {"172.16.0.0/12", "private"},
        {"192.168.0.0/16", "private"},
        {"169.254.0.0/16", "link-local"},
        {"100.64.0.0/10", "CGNAT"},
        {"192.88.99.0/24", "6to4"},
        {"192.0.2.0/24", "documentation"},
        {"198.51.100.0/24", "documentation"},
        {"203.0.113.0/24", "documentation"},
        {"224.0.0.0/4", "multicast"},
        {"0.0.0.0/8", "reserved"},
        {"192.0.0.0/24", "reserved"},
        {"198.18.0.0/15", "reserved"},
        {"240.0.0.0/4", "reserved"},
        {"168.63.129.16", "cloud platform"},  // Azure's agent on each host.
        {"0.0.0.0/0", kPublic},

        {"::1", kLoopback},
        {"fc00::/7", "private"},
        {"fe80::/10", "link-local"},
        {"::ffff:0:0/96", "mapped"},
        {"64:ff9b::/96", "NAT64"},
        {"64:ff9b:1::/48", "NAT64"},
        {"2002::/16", "6to4"},
        {"2001::/32", "Teredo"},
        {"2001:db8::/32", "documentation"},
        {"3fff::/20", "documentation"},
        {"ff00::/8", "multicast"},
        {"2001::/23", "reserved"},
        {"2000::/3", kPublic},
    });

}  // namespace

Address::Address(bool v6, const void* bytes) : v6_(v6), bits_(0) {
  for (int i = 0; i < (v6 ? 16 : 4); ++i) {
    const absl::uint128 byte = static_cast<const uint8_t*>(bytes)[i];
    bits_ |= byte << (120 - 8 * i);
  }
}

std::optional<Address> Address::Parse(std::string_view text) {
  const bool v6 = text.find(':') != std::string_view::npos;
  Bytes bytes{};
  if (text.find('\0') != std::string_view::npos ||
      inet_pton(v6 ? AF_INET6 : AF_INET, std::string(text).c_str(),
                bytes.data()) != 1) {
    return std::nullopt;
  }
  return Address(v6, bytes.data());
}

Address Address::Of(const sockaddr& socket) {
  if (socket.sa_family == AF_INET6)
    return {true, &reinterpret_cast<const sockaddr_in6&>(socket).sin6_addr};
  return {false, &reinterpret_cast<const sockaddr_in&>(socket).sin_addr};
}

std::string Address::ToString() const {
  Bytes bytes{};
  for (int i = 0; i < 16; ++i)
    bytes[i] = static_cast<uint8_t>(bits_ >> (120 - 8 * i));
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(v6_ ? AF_INET6 : AF_INET, bytes.data(), text.data(), text.size());
  return text.data();
}

absl::StatusOr<Network> Network::Parse(std::string_view text) {
  const size_t slash = text.find('/');
  std::optional<Address> first = Address::Parse(text.substr(0, slash));
  if (!first) {
    return Invalid("\"{}\" is not a network such as 10.0.0.0/8 or fd00::/8",
                   Printable(text));
  }

  const int width = first->is_v6() ? 128 : 32;
  int length = width;
  if (slash != std::string_view::npos &&
      (!absl::SimpleAtoi(ToAbsl(text.substr(slash + 1)), &length) ||
       length < 0 || length > width)) {
    return Invalid("\"{}\" needs a prefix length from 0 to {}", Printable(text),
                   width);
  }

  const absl::uint128 mask =
      length == 0 ? 0 : absl::Uint128Max() << (128 - length);
  if ((first->bits_ & ~mask) != 0) {
    first->bits_ &= mask;
    return Invalid("\"{}\" has bits set past its prefix; the network is {}/{}",
                   Printable(text), first->ToString(), length);
  }
  return Network(*first, mask);
}

bool Network::Contains(const Address& address) const {
  return address.v6_ == first_.v6_ && (address.bits_ & mask_) == first_.bits_;
}

bool AnyContains(std::span<const Network> networks, const Address& address) {
  return std::ranges::any_of(networks, [&](const Network& network) {
    return network.Contains(address);
  });
}

std::string_view KindOf(const Address& address) {
  static const auto kNetworks = [] {
    std::vector<std::pair<Network, std::string_view>> networks;
    networks.reserve(kBlocks.size());
    for (const auto& [block, kind] : kBlocks)
      networks.emplace_back(Network::Parse(block).value(), kind);
    return networks;
  }();
  for (const auto& [network, kind] : kNetworks) {
    if (network.Contains(address)) return kind;
  }
  return "reserved";
}

}  // namespace postern::guard
