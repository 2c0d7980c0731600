#include "services/sender/egress.h"

#include <openssl/err.h>
#include <openssl/x509_vfy.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "libs/common/domain/guard/address.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::sender {
namespace {

// libcurl would find a bad file only at the first request.
absl::Status CheckCaBundle(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) {
    return Invalid("ca_bundle: cannot read \"{}\": {}", Printable(path),
                   std::strerror(errno));
  }
  const std::unique_ptr<X509_STORE, decltype(&X509_STORE_free)> store(
      X509_STORE_new(), X509_STORE_free);
  if (X509_STORE_load_file(store.get(), path.c_str()) == 1)
    return absl::OkStatus();
  ERR_clear_error();
  return Invalid("ca_bundle: \"{}\" is not a file of PEM certificates",
                 Printable(path));
}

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
                   guard::AddressGuard::Create(settings.internal_cidrs,
                                               settings.allow_loopback));
  Egress egress(std::move(guard));
  if (!settings.egress_proxy.empty()) {
    ASSIGN_OR_RETURN(
        egress.proxy_,
        Annotate("egress_proxy", guard::Url::Parse(settings.egress_proxy)));
  }
  if (!settings.ca_bundle.empty()) {
    RETURN_IF_ERROR(CheckCaBundle(settings.ca_bundle));
    egress.ca_bundle_ = settings.ca_bundle;
  }
  return egress;
}

std::variant<Route, Obstacle> Egress::Plan(const guard::Destination& target,
                                           Resolver& resolver) const {
  auto found = AddressesOf(target.url, resolver);
  if (auto* obstacle = std::get_if<Obstacle>(&found))
    return std::move(*obstacle);
  const auto& addresses = std::get<std::vector<guard::Address>>(found);

  if (proxy_ && !target.internal) {
    // The proxy may pick any of the addresses, so all of them must pass.
    for (const guard::Address& address : addresses) {
      const absl::Status verdict = guard_.CheckAddress(target, address);
      if (!verdict.ok()) return Refusal(verdict);
    }
    return PlanThroughProxy(resolver);
  }
  const auto permitted = guard_.Permitted(target, addresses);
  if (!permitted.ok()) return Refusal(permitted.status());
  return Route{.pin = Pin(target.url, *permitted)};
}

std::variant<Route, Obstacle> Egress::PlanThroughProxy(
    Resolver& resolver) const {
  const auto found = AddressesOf(*proxy_, resolver);
  if (const auto* obstacle = std::get_if<Obstacle>(&found)) {
    return Obstacle{Outcome::RETURNED, "egress_proxy: " + obstacle->cause,
                    obstacle->temporary};
  }
  return Route{
      .proxy = &*proxy_,
      .pin = Pin(*proxy_, std::get<std::vector<guard::Address>>(found))};
}

}  // namespace postern::sender
