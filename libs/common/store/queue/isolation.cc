#include "libs/common/store/queue/isolation.h"

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

namespace postern::queue {
namespace {

// This is enough to single out a few bad entries among a thousand.
constexpr int kMostFailures = 40;

using Keys = std::span<const EntryKey>;

// It cuts between two endpoints if it can, so that a bad endpoint is soon
// alone.
std::pair<Keys, Keys> Halve(Keys keys) {
  size_t cut = keys.size() / 2;
  const auto middle = std::ranges::equal_range(keys, keys[cut].endpoint, {},
                                               &EntryKey::endpoint);
  if (middle.begin() != keys.begin()) {
    cut = middle.begin() - keys.begin();
  } else if (middle.end() != keys.end()) {
    cut = middle.size();
  }
  return {keys.first(cut), keys.subspan(cut)};
}

}  // namespace

absl::StatusOr<Leftovers> WorkAroundFaults(Keys keys, db::IfLocked first_try,
                                           const BatchWork& work) {
  auto whole = work(keys, first_try);
  if (whole.ok()) return Leftovers{*std::move(whole)};
  if (absl::IsUnavailable(whole.status())) return whole.status();

  std::vector<EntryKey> sorted(keys.begin(), keys.end());
  std::ranges::sort(sorted, {}, [](const EntryKey& key) {
    return std::pair(key.endpoint, key.sequence);
  });
  Leftovers left;
  int failures = 0;
  for (std::deque<Keys> parts{Keys(sorted)}; !parts.empty();
       parts.pop_front()) {
    const Keys part = parts.front();
    auto locked = work(part, db::IfLocked::kSkip);
    if (locked.ok()) {
      left.endpoints.merge(*locked);
      continue;
    }
    if (absl::IsUnavailable(locked.status())) return locked.status();
    if (!absl::IsAborted(locked.status())) left.refusal = locked.status();
    if (part.size() > 1 && ++failures < kMostFailures) {
      const auto [first, second] = Halve(part);
      parts.insert(parts.end(), {first, second});
    } else {
      for (const EntryKey& key : part) left.endpoints.insert(key.endpoint);
    }
  }
  return left;
}

std::set<EndpointId> PassedOver(Keys keys, const States& locked) {
  std::set<EndpointId> missing;
  for (const EntryKey& key : keys) {
    if (!locked.contains(key.endpoint)) missing.insert(key.endpoint);
  }
  return missing;
}

}  // namespace postern::queue
