#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace postern::events {

// An event that Postern itself emits, such as postern.delivery.exhausted. One
// system event must never cause another, or they could multiply without end.
struct SystemEvent {
  using Fields =
      std::initializer_list<std::pair<std::string_view, std::string_view>>;

  // The payload is `fields` and "tenant", which is null if there is none.
  SystemEvent(std::string_view type, std::string_view tenant_key,
              Fields fields);

  std::string type;
  std::string environment;
  std::string payload;
};

}  // namespace postern::events
