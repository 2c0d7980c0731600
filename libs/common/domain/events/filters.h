#pragma once

#include <absl/status/status.h>

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "postern/v1/endpoint.pb.h"

namespace postern::events {

// A postern.v1.PayloadFilter, with its values in canonical form.
struct PayloadFilter {
  std::string pointer;
  std::set<std::string> values;
};

using PayloadFilters = std::vector<PayloadFilter>;

// Accepts an endpoint's filters. An error names the field.
absl::Status CheckFilters(const v1::Endpoint& endpoint);

// The stored form of an endpoint's filters, and the way back from it.
std::string EncodeFilters(const v1::Endpoint& endpoint);
PayloadFilters DecodeFilters(const std::string& stored);

// The values of one payload that some filters test. It reads the payload once,
// however many endpoints ask.
class PayloadValues {
 public:
  PayloadValues(std::string_view payload,
                std::span<const PayloadFilters* const> all);

  // The first filter that the payload fails, or null. `filters` must be among
  // those given to the constructor.
  const PayloadFilter* FirstFailed(const PayloadFilters& filters) const;

 private:
  std::map<std::string, std::optional<std::string>> by_pointer_;
};

}  // namespace postern::events
