#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "libs/common/platform/duration.h"
#include "libs/common/platform/settings/settings.h"

namespace postern::settings {

struct TextField {
  std::string Settings::* member;
  absl::Status (*check)(std::string_view) = nullptr;
};

struct SwitchField {
  bool Settings::* member;
};

// Where `min` is zero, here and for durations, "off" means zero.
struct NumberField {
  int Settings::* member;
  int min;
  int max;
};

struct DurationField {
  absl::Duration Settings::* member;
  absl::Duration min = absl::Milliseconds(1);
  absl::Duration max = kLongestDuration;
};

// A duration, where empty or "off" is stored as zero and means for ever.
struct RetentionField {
  absl::Duration Settings::* member;
  absl::Duration min = absl::ZeroDuration();
  std::string_view why_min;
};

// "03:10" in UTC, stored as the time since midnight.
struct TimeOfDayField {
  absl::Duration Settings::* member;
};

struct Setting {
  std::string_view name;
  unsigned roles;  // A bit for each Role that reads it.
  std::variant<TextField, SwitchField, NumberField, DurationField,
               RetentionField, TimeOfDayField>
      field;
  std::string_view fallback;
  std::string_view help;

  bool IsFor(Role role) const {
    return (roles >> static_cast<unsigned>(role) & 1U) != 0;
  }
};

// Every setting there is.
std::span<const Setting> Catalog();

}  // namespace postern::settings
