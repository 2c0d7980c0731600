#pragma once

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

namespace postern::wire {

// The parts of a W3C traceparent, which it borrows.
struct Traceparent {
  // Empty unless `text` is one whose trace is being recorded.
  static std::optional<Traceparent> IfSampled(std::string_view text) {
    const auto allowed = [](char c) {
      return absl::ascii_isxdigit(c) || c == '-';
    };
    if (text.size() < 55 || !std::ranges::all_of(text.substr(0, 55), allowed) ||
        std::string_view("13579bdf").find(text[54]) == std::string_view::npos)
      return std::nullopt;
    return Traceparent{text.substr(3, 32), text.substr(36, 16),
                       text.substr(53, 2)};
  }

  // The traceparent of a child span.
  std::string With(std::string_view child_id) const {
    return fmt::format("00-{}-{}-{}", trace_id, child_id, flags);
  }

  std::string_view trace_id;
  std::string_view span_id;
  std::string_view flags;
};

}  // namespace postern::wire
