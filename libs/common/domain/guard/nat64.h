#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string_view>

#include "libs/common/domain/guard/address.h"

namespace postern::guard {

// The block of IPv6 addresses that a NAT64 gateway translates to IPv4, laid out
// as in RFC 6052, section 2.2.
class Nat64Prefix {
 public:
  // Takes an IPv6 network whose length is 32, 40, 48, 56, 64 or 96.
  static absl::StatusOr<Nat64Prefix> Parse(std::string_view text);

  // The IPv4 address that `address` leads to. Empty if it is not in the block.
  std::optional<Address> Unwrap(const Address& address) const;

 private:
  Nat64Prefix(Network network, int bytes) : network_(network), bytes_(bytes) {}

  Network network_;
  int bytes_;
};

}  // namespace postern::guard
