#pragma once

#include <string_view>

#include "postern/v1/endpoint.pb.h"

namespace postern::kinds {

// Something that an endpoint may use and that an earlier release lacks. Such a
// release cannot open the endpoint's secrets, so it sends nothing.
struct Feature {
  // It is stored.
  std::string_view name;
  // For messages, such as "an audit stream that filters".
  std::string_view noun;
  // By default, every endpoint of a kind that lists it.
  bool (*used_by)(const v1::Endpoint& endpoint) = [](const v1::Endpoint&) {
    return true;
  };
  // What such an endpoint suffers after a rollback.
  std::string_view loss = "would wait";
  // An earlier release's sender would send its requests wrongly.
  bool needs_extended_sender = false;
};

// These are the features that several kinds have.

inline constexpr Feature kChannels{
    "channels", "an endpoint with channels",
    [](const v1::Endpoint& endpoint) { return !endpoint.channels().empty(); },
    "would not be written"};

inline constexpr Feature kTls{
    .name = "tls",
    .noun = "an endpoint with its own TLS settings",
    .used_by = [](const v1::Endpoint& endpoint) { return endpoint.has_tls(); },
    .needs_extended_sender = true};

inline constexpr Feature kTransformation{
    .name = "transformation",
    .noun = "an endpoint with a transformation",
    .used_by =
        [](const v1::Endpoint& endpoint) {
          return !endpoint.transformation().empty();
        },
    .needs_extended_sender = true};

}  // namespace postern::kinds
