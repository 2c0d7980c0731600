#pragma once

#include <absl/time/time.h>

#include <cstdint>

namespace postern::policy {

// A limit on requests a second, and how far it has been used.
struct Rate {
  // Zero means no limit.
  double limit = 0;
  // When it allows the next request.
  absl::Time clock;

  // The requests that may start now.
  int64_t Room(absl::Time now) const;
  // What `clock` is once one more has started.
  absl::Time After(absl::Time now) const;
};

}  // namespace postern::policy
