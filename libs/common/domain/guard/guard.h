#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/guard/address.h"
#include "libs/common/domain/guard/nat64.h"
#include "libs/common/domain/guard/url.h"
#include "libs/common/platform/settings/settings.h"

namespace postern::guard {

// An endpoint's URL, once the guard has admitted its text.
struct Destination {
  Url url;
  bool internal = false;
  // For messages: what its scheme would be with TLS.
  std::string_view secure_scheme = "https";
};

// Decides where requests may go. It does no I/O. Immutable, so thread-safe.
// A refusal is INVALID_ARGUMENT, reads "url: cause", and quotes no more of the
// URL than an address.
class AddressGuard {
 public:
  // Reads `internal_cidrs`, `denied_cidrs`, `nat64_cidrs` and `allow_loopback`.
  // An error names the setting.
  static absl::StatusOr<AddressGuard> Create(
      const settings::Settings& settings);

  // Judges a URL by its text: the scheme, credentials, and a host that is an
  // address or `localhost`. Returns it in the form to store. Other names are
  // judged by the sender, on the addresses that they have when it connects.
  absl::StatusOr<std::string> CheckUrl(std::string_view url,
                                       bool internal) const;

  // CheckUrl, for a caller that goes on to connect.
  absl::StatusOr<Destination> Admit(std::string_view url, bool internal) const;

  // What CheckUrl judges, for a URL that is parsed already.
  absl::Status CheckText(const Destination& target) const;

  // Whether a request for `target` may be sent to `address`. A denied address
  // is treated as a private one. A NAT64 address is judged by the IPv4 address
  // that it leads to.
  absl::Status CheckAddress(const Destination& target,
                            const Address& address) const;

  // Those of `addresses` that pass CheckAddress. If none does, the refusal of
  // the first. There must be at least one.
  absl::StatusOr<std::vector<Address>> Permitted(
      const Destination& target, std::span<const Address> addresses) const;

 private:
  AddressGuard() = default;

  absl::Status CheckUntranslated(const Destination& target,
                                 const Address& address) const;

  std::vector<Network> internal_;
  std::vector<Network> denied_;
  std::vector<Nat64Prefix> nat64_;
  bool allow_loopback_ = false;
};

}  // namespace postern::guard
