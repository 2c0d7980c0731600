#pragma once

#include <absl/numeric/int128.h>
#include <absl/status/statusor.h>
#include <absl/strings/str_split.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

struct sockaddr;

namespace postern::guard {

// An IP address. An IPv4 address and its IPv6 spellings are different values.
class Address {
 public:
  // Takes four decimal numbers, or IPv6 without brackets or a zone.
  static std::optional<Address> Parse(std::string_view text);

  // `socket` must be of the family AF_INET or AF_INET6.
  static Address Of(const sockaddr& socket);

  bool is_v6() const { return v6_; }
  std::string ToString() const;

  bool operator==(const Address&) const = default;

 private:
  friend class Network;

  Address(bool v6, const void* bytes);

  bool v6_;
  absl::uint128 bits_;  // IPv4 fills the top 32.
};

// A block of addresses.
class Network {
 public:
  // Takes `10.0.0.0/8`, `fd00::/8` or a single address.
  static absl::StatusOr<Network> Parse(std::string_view text);

  bool Contains(const Address& address) const;

 private:
  Network(Address first, absl::uint128 mask) : first_(first), mask_(mask) {}

  Address first_;
  absl::uint128 mask_;
};

bool AnyContains(std::span<const Network> networks, const Address& address);

// Parses a setting that lists networks, or other blocks of addresses.
template <typename Block>
absl::StatusOr<std::vector<Block>> ParseBlocks(std::string_view setting,
                                               std::string_view list) {
  std::vector<Block> blocks;
  for (const absl::string_view text : absl::StrSplit(
           ToAbsl(list), absl::ByAnyChar(", \t\r\n"), absl::SkipEmpty())) {
    ASSIGN_OR_RETURN(const Block block,
                     Annotate(setting, Block::Parse(FromAbsl(text))));
    blocks.push_back(block);
  }
  return blocks;
}

inline constexpr std::string_view kPublic = "public";
inline constexpr std::string_view kLoopback = "loopback";

// What an address is for, in a word that fits "a ... address": kPublic,
// kLoopback, "private", "link-local" and so on.
std::string_view KindOf(const Address& address);

}  // namespace postern::guard
