#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "libs/common/domain/ids.h"

namespace postern {

// How far an unsettled delivery has come.
enum class Stage : uint8_t {
  kReady,    // It can be leased.
  kLeased,   // A sender or a listener has it.
  kWaiting,  // It failed, and is ready again at `due_at`.
  kBlocked,  // An earlier delivery in its ordering group is unsettled.
};

inline constexpr std::array<std::string_view, 4> kStageNames{
    "ready", "leased", "waiting", "blocked"};

inline std::string_view StageName(Stage stage) {
  return kStageNames.at(static_cast<size_t>(stage));
}

// Names a queue entry in one state. Each lease changes the token, so it is safe
// to act on a key that was read without a lock, or that a sender has sent back.
struct EntryKey {
  Stage stage = Stage::kReady;
  EndpointId endpoint = 0;
  int64_t sequence = 0;
  int64_t token = 0;

  auto operator<=>(const EntryKey&) const = default;
};

EntryKey ToEntryKey(const auto& row) {
  const auto* name = std::ranges::find(kStageNames, row.stage);
  return {static_cast<Stage>(name - kStageNames.begin()), row.endpoint_id,
          row.sequence, row.token};
}

}  // namespace postern
