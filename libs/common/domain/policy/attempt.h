#pragma once

#include <absl/time/time.h>

#include <string>
#include <string_view>

namespace postern::policy {

// One try at a delivery.
struct Attempt {
  absl::Duration duration;
  // Zero if the receiver did not answer.
  int status_code = 0;
  // Empty if it succeeded.
  std::string error;
  std::string_view response;
  // Each is on a line.
  std::string_view response_headers;
  // The address guard did not let it connect.
  bool refused = false;
  // No attempt at this delivery could succeed.
  bool unfit = false;
  // The receiver said what a 429 says, in its own way.
  bool throttled = false;
  // The wait that the receiver asked for.
  absl::Duration retry_after;
};

}  // namespace postern::policy
