#include "libs/common/domain/guard/guard.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::guard {
namespace {

absl::Status RefusePlainText(const Destination& target) {
  return Invalid("url: must use {}, unless the endpoint is marked internal",
                 target.secure_scheme);
}

}  // namespace

absl::StatusOr<AddressGuard> AddressGuard::Create(
    const settings::Settings& settings) {
  AddressGuard guard;
  guard.allow_loopback_ = settings.allow_loopback;
  ASSIGN_OR_RETURN(
      guard.internal_,
      ParseBlocks<Network>("internal_cidrs", settings.internal_cidrs));
  ASSIGN_OR_RETURN(guard.denied_,
                   ParseBlocks<Network>("denied_cidrs", settings.denied_cidrs));
  ASSIGN_OR_RETURN(guard.nat64_, ParseBlocks<Nat64Prefix>(
                                     "nat64_cidrs", settings.nat64_cidrs));
  return guard;
}

absl::StatusOr<std::string> AddressGuard::CheckUrl(std::string_view url,
                                                   bool internal) const {
  ASSIGN_OR_RETURN(Destination target, Admit(url, internal));
  return std::move(target.url.text);
}

absl::StatusOr<Destination> AddressGuard::Admit(std::string_view url,
                                                bool internal) const {
  Destination target{.internal = internal};
  ASSIGN_OR_RETURN(target.url, Annotate("url", Url::Parse(url)));
  RETURN_IF_ERROR(CheckText(target));
  return target;
}

absl::Status AddressGuard::CheckText(const Destination& target) const {
  if (target.url.has_credentials) {
    return Invalid(
        "url: must not contain credentials; send them in a custom header");
  }
  if (!target.url.addresses.empty())
    return Permitted(target, target.url.addresses).status();
  return target.url.https || target.internal ? absl::OkStatus()
                                             : RefusePlainText(target);
}

absl::Status AddressGuard::CheckAddress(const Destination& target,
                                        const Address& address) const {
  if (target.internal && AnyContains(internal_, address))
    return absl::OkStatus();
  // Where prefixes overlap, the address must pass under each reading.
  bool translated = false;
  for (const Nat64Prefix& prefix : nat64_) {
    const std::optional<Address> ipv4 = prefix.Unwrap(address);
    if (!ipv4 || AnyContains(denied_, address)) continue;
    // This would be the gateway's own loopback, which no setting opens.
    if (KindOf(*ipv4) == kLoopback)
      return Invalid("url: {} is a loopback address behind NAT64",
                     ipv4->ToString());
    RETURN_IF_ERROR(CheckUntranslated(target, *ipv4));
    translated = true;
  }
  return translated ? absl::OkStatus() : CheckUntranslated(target, address);
}

absl::Status AddressGuard::CheckUntranslated(const Destination& target,
                                             const Address& address) const {
  if (target.internal && AnyContains(internal_, address))
    return absl::OkStatus();
  if (AnyContains(denied_, address)) {
    return Invalid("url: {} is in denied_cidrs{}", address.ToString(),
                   target.internal ? ", and not in internal_cidrs" : "");
  }
  const std::string_view kind = KindOf(address);
  if (kind == kLoopback && allow_loopback_) return absl::OkStatus();
  if (kind == kPublic) {
    return target.url.https || target.internal ? absl::OkStatus()
                                               : RefusePlainText(target);
  }
  if (!target.internal) {
    return Invalid(
        "url: {} is a {} address, and only public ones are allowed unless the "
        "endpoint is marked internal",
        address.ToString(), kind);
  }

  return Invalid("url: {} is a {} address that is not in internal_cidrs",
                 address.ToString(), kind);
}

absl::StatusOr<std::vector<Address>> AddressGuard::Permitted(
    const Destination& target, std::span<const Address> addresses) const {
  std::vector<Address> permitted;
  absl::Status refusal;
  for (const Address& address : addresses) {
    const absl::Status verdict = CheckAddress(target, address);
    if (verdict.ok()) permitted.push_back(address);
    refusal.Update(verdict);
  }
  if (permitted.empty()) return refusal;
  return permitted;
}

}  // namespace postern::guard
