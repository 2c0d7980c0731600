#include "libs/common/domain/guard/nat64.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cstdint>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::guard {
namespace {

// The format keeps this byte for itself, so an IPv4 address steps over it.
constexpr int kSkippedByte = 8;

}  // namespace

absl::StatusOr<Nat64Prefix> Nat64Prefix::Parse(std::string_view text) {
  ASSIGN_OR_RETURN(const Network network, Network::Parse(text));
  for (const int length : {32, 40, 48, 56, 64, 96}) {
    if (text.find(':') != std::string_view::npos &&
        text.ends_with(fmt::format("/{}", length))) {
      return Nat64Prefix(network, length / 8);
    }
  }
  return Invalid(
      "\"{}\" is not an IPv6 network of length 32, 40, 48, 56, 64 or 96",
      Printable(text));
}

std::optional<Address> Nat64Prefix::Unwrap(const Address& address) const {
  if (!network_.Contains(address)) return std::nullopt;
  std::array<uint8_t, 16> outer{};
  inet_pton(AF_INET6, address.ToString().c_str(), outer.data());

  std::array<int, 4> inner{};
  int next = bytes_;
  for (int& byte : inner) {
    if (next == kSkippedByte) ++next;
    byte = outer.at(next++);
  }
  return Address::Parse(fmt::format("{}", fmt::join(inner, ".")));
}

}  // namespace postern::guard
