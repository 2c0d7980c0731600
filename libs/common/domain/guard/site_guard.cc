#include "libs/common/domain/guard/site_guard.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <optional>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::guard {
namespace {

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

bool AnyContains(std::span<const Network> networks, const Address& address) {
  return std::ranges::any_of(networks, [&](const Network& network) {
    return network.Contains(address);
  });
}

}  // namespace

absl::StatusOr<SiteGuard> SiteGuard::Create(
    const settings::Settings& settings) {
  ASSIGN_OR_RETURN(
      AddressGuard general,
      AddressGuard::Create(settings.internal_cidrs, settings.allow_loopback));
  SiteGuard guard(std::move(general));
  ASSIGN_OR_RETURN(
      guard.internal_,
      ParseBlocks<Network>("internal_cidrs", settings.internal_cidrs));
  ASSIGN_OR_RETURN(guard.denied_,
                   ParseBlocks<Network>("denied_cidrs", settings.denied_cidrs));
  ASSIGN_OR_RETURN(guard.nat64_, ParseBlocks<Nat64Prefix>(
                                     "nat64_cidrs", settings.nat64_cidrs));
  return guard;
}

absl::StatusOr<Destination> SiteGuard::Admit(std::string_view url,
                                             bool internal) const {
  ASSIGN_OR_RETURN(Destination target, general_.Admit(url, internal));
  if (!target.url.addresses.empty())
    RETURN_IF_ERROR(Permitted(target, target.url.addresses).status());
  return target;
}

absl::Status SiteGuard::CheckAddress(const Destination& target,
                                     const Address& address) const {
  if (IsOpenedTo(target, address)) return absl::OkStatus();
  RETURN_IF_ERROR(CheckNotDenied(target, address));

  // Where prefixes overlap, the address must pass under each reading.
  bool translated = false;
  for (const Nat64Prefix& prefix : nat64_) {
    if (const std::optional<Address> ipv4 = prefix.Unwrap(address)) {
      RETURN_IF_ERROR(CheckTranslated(target, *ipv4));
      translated = true;
    }
  }
  return translated ? absl::OkStatus() : general_.CheckAddress(target, address);
}

absl::StatusOr<std::vector<Address>> SiteGuard::Permitted(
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

bool SiteGuard::IsOpenedTo(const Destination& target,
                           const Address& address) const {
  return target.internal && AnyContains(internal_, address);
}

absl::Status SiteGuard::CheckNotDenied(const Destination& target,
                                       const Address& address) const {
  if (!AnyContains(denied_, address)) return absl::OkStatus();
  return Invalid("url: {} is in denied_cidrs{}", address.ToString(),
                 target.internal ? ", and not in internal_cidrs" : "");
}

absl::Status SiteGuard::CheckTranslated(const Destination& target,
                                        const Address& ipv4) const {
  // This would be the gateway's own loopback, which no setting opens.
  if (KindOf(ipv4) == kLoopback) {
    return Invalid("url: {} is a loopback address behind NAT64",
                   ipv4.ToString());
  }
  if (IsOpenedTo(target, ipv4)) return absl::OkStatus();
  RETURN_IF_ERROR(CheckNotDenied(target, ipv4));
  return general_.CheckAddress(target, ipv4);
}

}  // namespace postern::guard
