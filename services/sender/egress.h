#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "libs/common/domain/guard/address.h"
#include "libs/common/domain/guard/guard.h"
#include "libs/common/domain/guard/url.h"
#include "libs/common/platform/settings/settings.h"
#include "services/sender/job.h"
#include "services/sender/resolver.h"

namespace postern::sender {

// How one request reaches its receiver.
struct Route {
  // Null for a direct connection.
  const guard::Url* proxy = nullptr;

  // The first hop's addresses, in the order in which to try them.
  std::vector<guard::Address> addresses;

  // The same as a CURLOPT_RESOLVE entry. Empty if the host is itself an
  // address.
  std::string pin;
};

// The operator's rules for outgoing requests: the address guard, the proxy and
// the trusted CAs. Immutable, so thread-safe.
class Egress {
 public:
  // An error names the setting.
  static absl::StatusOr<Egress> Create(const settings::Settings& settings);

  // The route lasts as long as this object.
  std::variant<Route, Obstacle> Plan(const guard::Destination& target,
                                     Resolver& resolver) const;

  // The same, for a protocol that no proxy carries.
  std::variant<Route, Obstacle> PlanDirect(const guard::Destination& target,
                                           Resolver& resolver) const;

  bool has_proxy() const { return proxy_.has_value(); }
  const guard::AddressGuard& guard() const { return guard_; }

  // Empty for the system's.
  const std::string& ca_bundle() const { return ca_bundle_; }

 private:
  explicit Egress(guard::AddressGuard guard) : guard_(std::move(guard)) {}

  std::variant<Route, Obstacle> PlanThroughProxy(Resolver& resolver) const;

  guard::AddressGuard guard_;
  std::optional<guard::Url> proxy_;
  bool proxy_is_guard_ = false;
  std::string ca_bundle_;
};

}  // namespace postern::sender
