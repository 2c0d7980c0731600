#include "services/sender/egress.h"

#include <utility>
#include <vector>

#include "libs/common/domain/guard/address.h"
#include "libs/common/platform/status.h"
#include "services/sender/ca_bundle.h"

namespace postern::sender {
namespace {

std::variant<std::vector<guard::Address>, Obstacle> AddressesOf(
    const guard::Url& url, Resolver& resolver) {
  if (url.addresses.empty()) return resolver.Find(url.host);
  return url.addresses;
}

std::string Pin(const guard::Url& url,
                const std::vector<guard::Address>& addresses) {
  if (guard::Address::Parse(url.host)) return "";
  // The plus sign lets the entry expire.
  std::string pin = fmt::format("+{}:{}:", url.host, url.port);
  for (const guard::Address& address : addresses) {
    pin += address.is_v6() ? "[" + address.ToString() + "],"
                           : address.ToString() + ",";
  }
  pin.pop_back();
  return pin;
}

Obstacle Refusal(const absl::Status& verdict) {
  return {Outcome::REFUSED, std::string(Message(verdict))};
}

}  // namespace

absl::StatusOr<Egress> Egress::Create(const settings::Settings& settings) {
  ASSIGN_OR_RETURN(guard::AddressGuard guard,
                   guard::AddressGuard::Create(settings));
  Egress egress(std::move(guard));
  if (!settings.egress_proxy.empty()) {
    ASSIGN_OR_RETURN(
        egress.proxy_,
        Annotate("egress_proxy", guard::Url::Parse(settings.egress_proxy)));
  }
  if (settings.egress_proxy_is_guard && !egress.proxy_)
    return Invalid("egress_proxy_is_guard: needs egress_proxy");
  egress.proxy_is_guard_ = settings.egress_proxy_is_guard;
  if (!settings.ca_bundle.empty()) {
    RETURN_IF_ERROR(CheckCaBundle(settings.ca_bundle));
    egress.ca_bundle_ = settings.ca_bundle;
  }
  return egress;
}

std::variant<Route, Obstacle> Egress::Plan(const guard::Destination& target,
                                           Resolver& resolver) const {
  if (!proxy_ || target.internal) return PlanDirect(target, resolver);
  // A host that needs no lookup is judged here even if the proxy is the guard.
  if (proxy_is_guard_ && target.url.addresses.empty())
    return PlanThroughProxy(resolver);

  auto found = AddressesOf(target.url, resolver);
  if (auto* obstacle = std::get_if<Obstacle>(&found))
    return std::move(*obstacle);
  // The proxy may pick any of the addresses, so all of them must pass.
  for (const auto& address : std::get<std::vector<guard::Address>>(found)) {
    const absl::Status verdict = guard_.CheckAddress(target, address);
    if (!verdict.ok()) return Refusal(verdict);
  }
  return PlanThroughProxy(resolver);
}

std::variant<Route, Obstacle> Egress::PlanDirect(
    const guard::Destination& target, Resolver& resolver) const {
  auto found = AddressesOf(target.url, resolver);
  if (auto* obstacle = std::get_if<Obstacle>(&found))
    return std::move(*obstacle);
  const auto permitted =
      guard_.Permitted(target, std::get<std::vector<guard::Address>>(found));
  if (!permitted.ok()) return Refusal(permitted.status());
  return Route{.addresses = *permitted, .pin = Pin(target.url, *permitted)};
}

std::variant<Route, Obstacle> Egress::PlanThroughProxy(
    Resolver& resolver) const {
  const auto found = AddressesOf(*proxy_, resolver);
  if (const auto* obstacle = std::get_if<Obstacle>(&found)) {
    return Obstacle{Outcome::RETURNED, "egress_proxy: " + obstacle->cause,
                    obstacle->temporary};
  }
  const auto& addresses = std::get<std::vector<guard::Address>>(found);
  return Route{.proxy = &*proxy_,
               .addresses = addresses,
               .pin = Pin(*proxy_, addresses)};
}

}  // namespace postern::sender
