#include "libs/common/domain/guard/proxies.h"

#include <algorithm>
#include <optional>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::guard {
namespace {

// Some proxies add a port, and a listener on IPv6 sees IPv4 peers as mapped.
std::optional<Address> ParseHop(std::string_view text) {
  text = Trim(text);
  if (text.starts_with('[')) {
    text = text.substr(1, text.find(']') - 1);
  } else if (std::ranges::count(text, ':') == 1) {
    text = text.substr(0, text.find(':'));
  }
  constexpr std::string_view kMapped = "::ffff:";
  if (text.starts_with(kMapped) && text.find('.') != std::string_view::npos)
    text.remove_prefix(kMapped.size());
  return Address::Parse(text);
}

}  // namespace

absl::StatusOr<TrustedProxies> TrustedProxies::Parse(
    std::string_view networks) {
  TrustedProxies proxies;
  ASSIGN_OR_RETURN(proxies.networks_,
                   ParseBlocks<Network>("trusted_proxies", networks));
  return proxies;
}

std::string TrustedProxies::ClientOf(std::string_view peer,
                                     std::string_view forwarded_for) const {
  std::string client(peer);
  std::optional<Address> hop = ParseHop(peer);
  while (hop && AnyContains(networks_, *hop)) {
    const size_t comma = forwarded_for.rfind(',');
    const bool first = comma == std::string_view::npos;
    hop = ParseHop(forwarded_for.substr(first ? 0 : comma + 1));
    forwarded_for = forwarded_for.substr(0, first ? 0 : comma);
    if (hop) client = hop->ToString();
  }
  return client;
}

}  // namespace postern::guard
