#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "libs/common/domain/guard/address.h"
#include "libs/common/domain/guard/guard.h"
#include "libs/common/domain/guard/nat64.h"
#include "libs/common/platform/settings/settings.h"

namespace postern::guard {

// An AddressGuard that also knows where this installation's network departs
// from the address registries: the ranges that only look public, and those that
// a NAT64 gateway translates. Its methods and refusals are those of
// AddressGuard. Immutable, so thread-safe.
class SiteGuard {
 public:
  // An error names the setting.
  static absl::StatusOr<SiteGuard> Create(const settings::Settings& settings);

  absl::StatusOr<Destination> Admit(std::string_view url, bool internal) const;

  // A denied address is treated as a private one. A NAT64 address is judged by
  // the IPv4 address that it leads to.
  absl::Status CheckAddress(const Destination& target,
                            const Address& address) const;

  absl::StatusOr<std::vector<Address>> Permitted(
      const Destination& target, std::span<const Address> addresses) const;

 private:
  explicit SiteGuard(AddressGuard general) : general_(std::move(general)) {}

  bool IsOpenedTo(const Destination& target, const Address& address) const;
  absl::Status CheckNotDenied(const Destination& target,
                              const Address& address) const;
  absl::Status CheckTranslated(const Destination& target,
                               const Address& ipv4) const;

  AddressGuard general_;
  std::vector<Network> internal_;
  std::vector<Network> denied_;
  std::vector<Nat64Prefix> nat64_;
};

}  // namespace postern::guard
