#include "libs/common/platform/duration.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern {
namespace {

struct Unit {
  std::string_view name;
  absl::Duration length;
};

constexpr std::array<Unit, 5> kUnits{{{"d", absl::Hours(24)},
                                      {"h", absl::Hours(1)},
                                      {"m", absl::Minutes(1)},
                                      {"s", absl::Seconds(1)},
                                      {"ms", absl::Milliseconds(1)}}};

// Removes and returns the leading run of `characters`, and any space after it.
std::string_view Take(std::string_view& text, std::string_view characters) {
  const std::string_view run =
      text.substr(0, text.find_first_not_of(characters));
  text = Trim(text.substr(run.size()));
  return run;
}

}  // namespace

absl::StatusOr<absl::Duration> ParseDuration(std::string_view text) {
  std::string_view rest = Trim(text);
  absl::Duration total;
  if (rest == "0") return total;
  do {
    double count = 0;
    const bool counted =
        absl::SimpleAtod(ToAbsl(Take(rest, "0123456789.")), &count);
    const auto* unit =
        std::ranges::find(kUnits, Take(rest, "dhms"), &Unit::name);
    if (!counted || unit == kUnits.end()) {
      return Invalid(
          "\"{}\" is not a duration such as 250ms, 90s, 5m, 12h or 30d",
          Printable(text));
    }
    total += count * unit->length;
  } while (!rest.empty());
  if (total > kLongestDuration) {
    return Invalid("\"{}\" is over the limit of {}", Printable(text),
                   DurationText(kLongestDuration));
  }
  return total;
}

std::string DurationText(absl::Duration duration) {
  std::string text;
  for (const Unit& unit : kUnits) {
    const int64_t count = absl::IDivDuration(duration, unit.length, &duration);
    if (count > 0) text += fmt::format("{}{}", count, unit.name);
  }
  return text.empty() ? "0s" : text;
}

}  // namespace postern
