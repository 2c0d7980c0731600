#include "libs/common/domain/events/channels.h"

#include <algorithm>

#include "libs/common/domain/events/types.h"
#include "libs/common/platform/status.h"

namespace postern::events {

absl::Status CheckChannels(const Channels& channels) {
  constexpr size_t kMostChannels = 10;
  if (channels.size() > kMostChannels)
    return Invalid("channels: has more than {}", kMostChannels);
  if (std::ranges::all_of(channels, IsTypeName)) return absl::OkStatus();
  return Invalid("channels: each must be 1 to 255 of A-Za-z0-9_.:/-");
}

bool Hears(std::span<const std::string> of_endpoint,
           std::span<const std::string> of_event) {
  return of_endpoint.empty() ||
         std::ranges::find_first_of(of_endpoint, of_event) != of_endpoint.end();
}

}  // namespace postern::events
