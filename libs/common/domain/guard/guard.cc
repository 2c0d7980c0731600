#include "libs/common/domain/guard/guard.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::guard {
namespace {

absl::Status RefusePlainHttp() {
  return Invalid("url: must use https, unless the endpoint is marked internal");
}

}  // namespace

absl::StatusOr<AddressGuard> AddressGuard::Create(
    std::string_view internal_cidrs, bool allow_loopback) {
  AddressGuard guard;
  guard.allow_loopback_ = allow_loopback;
  for (const absl::string_view cidr :
       absl::StrSplit(ToAbsl(internal_cidrs), absl::ByAnyChar(", \t\r\n"),
                      absl::SkipEmpty())) {
    ASSIGN_OR_RETURN(
        const Network network,
        Annotate("internal_cidrs", Network::Parse(FromAbsl(cidr))));
    guard.internal_networks_.push_back(network);
  }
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
  if (target.url.has_credentials) {
    return Invalid(
        "url: must not contain credentials; send them in a custom header");
  }
  if (!target.url.addresses.empty()) {
    RETURN_IF_ERROR(Permitted(target, target.url.addresses).status());
  } else if (!target.url.https && !internal) {
    return RefusePlainHttp();
  }
  return target;
}

absl::Status AddressGuard::CheckAddress(const Destination& target,
                                        const Address& address) const {
  const std::string_view kind = KindOf(address);
  if (kind == kLoopback && allow_loopback_) return absl::OkStatus();
  if (kind == kPublic) {
    return target.url.https || target.internal ? absl::OkStatus()
                                               : RefusePlainHttp();
  }
  if (!target.internal) {
    return Invalid(
        "url: {} is a {} address, and only public ones are allowed unless the "
        "endpoint is marked internal",
        address.ToString(), kind);
  }
  if (std::ranges::any_of(internal_networks_, [&](const Network& network) {
        return network.Contains(address);
      })) {
    return absl::OkStatus();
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
