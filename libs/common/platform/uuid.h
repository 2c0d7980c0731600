#pragma once

#include <array>
#include <string_view>

namespace postern {

struct Uuid {
  std::array<char, 16> bytes{};

  std::string_view view() const { return {bytes.data(), bytes.size()}; }

  // Compares unsigned bytes, as PostgreSQL does.
  auto operator<=>(const Uuid& other) const { return view() <=> other.view(); }
  bool operator==(const Uuid&) const = default;
};

}  // namespace postern
