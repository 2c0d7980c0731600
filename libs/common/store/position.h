#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <vector>

#include "libs/common/domain/ids.h"

namespace postern {

// Where a delivery is in the indexes. With no endpoint, it is where an event
// is.
struct Position {
  EventId event;
  EndpointId endpoint = 0;
  int64_t sequence = 0;
};

enum class Order : uint8_t { kNewestFirst, kOldestFirst };

// Where a list in order of creation left off: the sort key of its last item.
struct Bookmark {
  absl::Time time = absl::InfinitePast();
  int64_t id = 0;
};

// The positions of some events or deliveries.
template <typename Items>
std::vector<Position> PositionsOf(const Items& items) {
  std::vector<Position> positions;
  positions.reserve(items.size());
  for (const auto& item : items) positions.push_back(item.where());
  return positions;
}

}  // namespace postern
