#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/guard/address.h"

namespace postern::guard {

// The proxies that are believed when they say whom a request came from.
class TrustedProxies {
 public:
  // Takes the setting `trusted_proxies`.
  static absl::StatusOr<TrustedProxies> Parse(std::string_view networks);

  // The nearest address that is not a trusted proxy's. Each proxy adds its own
  // caller to the end of X-Forwarded-For, so what a client wrote there is never
  // reached.
  std::string ClientOf(std::string_view peer,
                       std::string_view forwarded_for) const;

 private:
  std::vector<Network> networks_;
};

}  // namespace postern::guard
