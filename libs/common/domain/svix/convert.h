#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "libs/common/domain/events/event.h"
#include "postern/svix/application.pb.h"
#include "postern/svix/endpoint.pb.h"
#include "postern/svix/event_type.pb.h"
#include "postern/svix/message.pb.h"
#include "postern/v1/catalog.pb.h"
#include "postern/v1/endpoint.pb.h"
#include "postern/v1/history.pb.h"
#include "postern/v1/tenant.pb.h"

// Svix's resources as Postern's, and back. A conversion checks only what
// Postern's own rules would not.

namespace postern::svix {

// Accepts a uid or an event's id, which has to stand in a path.
absl::Status CheckName(std::string_view field, const std::string& name);

absl::Status NoSuchApplication(std::string_view name);

// These three fill in the fields that a request can set.
absl::StatusOr<v1::Tenant> ToTenant(const Application& application);
absl::StatusOr<v1::Endpoint> ToEndpoint(const Endpoint& given);
absl::StatusOr<v1::EventType> ToType(const EventType& given);

// The same, but the event borrows the message's payload.
absl::StatusOr<events::Event> ToEvent(const Message& message);

// Gives a new endpoint Svix's wire format and retry schedule.
void SendAsSvix(v1::Endpoint& endpoint);

// A secret in Postern's form. An empty one stays empty.
absl::StatusOr<std::string> ToSecret(std::string_view field,
                                     std::string_view given);

// One of the examples in a type's first schema, or empty.
std::string_view ExampleIn(std::string_view schemas, int index);

// A request's `with_content`, which is true unless it is given.
bool WantsContent(const auto& request) {
  return request.with_content() || !request.has_with_content();
}

Application ToApplication(const v1::Tenant& tenant);
Endpoint FromEndpoint(const v1::Endpoint& endpoint);
EventType FromType(const v1::EventType& type);
Message ToMessage(const v1::Event& event, bool with_content);

}  // namespace postern::svix
