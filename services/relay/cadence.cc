#include "services/relay/cadence.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <utility>

#include "libs/common/platform/text.h"

namespace postern::relay {

std::optional<absl::Duration> ParseCadence(std::string_view name) {
  constexpr auto kCadences =
      std::to_array<std::pair<const char*, absl::Duration>>({
          {"continuous", absl::ZeroDuration()},
          {"off", absl::InfiniteDuration()},
          {"every_minute", absl::Minutes(1)},
          {"every_two_minutes", absl::Minutes(2)},
          {"every_five_minutes", absl::Minutes(5)},
          {"every_ten_minutes", absl::Minutes(10)},
          {"every_fifteen_minutes", absl::Minutes(15)},
          {"every_thirty_minutes", absl::Minutes(30)},
          {"hourly", absl::Hours(1)},
      });
  for (const auto& [known, period] : kCadences) {
    if (absl::EqualsIgnoreCase(ToAbsl(name), known)) return period;
  }
  return std::nullopt;
}

// Every later step works on the batches that claims make, and a delivery costs
// five times as much in a batch of ten as in one of two hundred. So a trickle
// waits long enough to share its transactions, a steady stream gets a short
// delay, and from 5,000 events a second the batches are large.
absl::Duration CycleAfter(int64_t emitted) {
  if (emitted < 4) return absl::Milliseconds(25);
  return std::clamp(emitted * absl::Microseconds(200), absl::Milliseconds(12),
                    absl::Milliseconds(100));
}

}  // namespace postern::relay
