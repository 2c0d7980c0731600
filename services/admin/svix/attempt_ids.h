#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "libs/common/store/deliveries/attempts.h"

namespace postern::admin {

// An attempt's id in the Svix API says where it is, and sorts by its time.
std::string FormatAttemptId(const deliveries::AttemptSummary& attempt);

// The result has only its time, its delivery and its number.
std::optional<deliveries::AttemptSummary> ParseAttemptId(std::string_view id);

}  // namespace postern::admin
