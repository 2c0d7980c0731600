#pragma once

#include <absl/status/status.h>

#include <span>
#include <string>
#include <vector>

// Channels divide a tenant's events among its endpoints, as by project or team.

namespace postern::events {

using Channels = std::vector<std::string>;

// Accepts an event's or an endpoint's channels. An error names the field.
absl::Status CheckChannels(const Channels& channels);

// Whether an endpoint gets an event: it has no channels, or shares one with it.
bool Hears(std::span<const std::string> of_endpoint,
           std::span<const std::string> of_event);

}  // namespace postern::events
