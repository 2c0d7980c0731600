#pragma once

#include <span>

#include "libs/common/store/position.h"

namespace postern::deliveries {

// The primary keys of some deliveries, as the statement Sql takes them.
template <typename Sql>
Sql::Deliveries KeysAt(std::span<const Position> positions) {
  typename Sql::Deliveries keys;
  for (const Position& position : positions)
    keys.Add({.endpoint_id = position.endpoint, .sequence = position.sequence});
  return keys;
}

}  // namespace postern::deliveries
