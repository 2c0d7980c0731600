#include "libs/common/store/retention/tables.h"

#include <fmt/ranges.h>

#include <array>
#include <ranges>

#include "libs/common/store/answers/keeper.h"
#include "libs/common/store/api_keys/api_keys.h"
#include "libs/common/store/deliveries/deliveries.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "libs/common/store/event_log/removal.h"
#include "libs/common/store/nonces/nonces.h"
#include "libs/common/store/usage/traffic.h"
#include "libs/common/store/usage/usage.h"

namespace postern::retention {

std::span<const RetainedTable> RetainedTables() {
  // Deliveries tell when their event was last in use, and keep their endpoint
  // in use. So they go after events and before endpoints.
  static constexpr auto kTables = std::to_array<RetainedTable>({
      {"events", &settings::Settings::retain_events, event_log::Prune},
      {"deliveries", &settings::Settings::retain_deliveries, deliveries::Prune},
      {"usage", &settings::Settings::retain_usage, usage::Prune},
      {"traffic", &settings::Settings::retain_traffic, usage::PruneTraffic},
      {"nonces", &settings::Settings::retain_nonces, nonces::Prune},
      {"endpoints", &settings::Settings::retain_endpoints, endpoints::Prune},
      {"keys", &settings::Settings::retain_keys, api_keys::Prune},
      {"answers", &settings::Settings::retain_answers, answers::Prune},
  });
  return kTables;
}

std::string TableNames() {
  return fmt::format(
      "{}",
      fmt::join(std::views::transform(RetainedTables(), &RetainedTable::name),
                ", "));
}

}  // namespace postern::retention
