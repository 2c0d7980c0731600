#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "postern/v1/history.pb.h"
#include "postern/v1/key.pb.h"

// Decides what a caller may see and touch, once call.h has admitted its call.
// Handlers describe a resource and ask; they never look at a key's permissions.

namespace postern::access {

enum class Action : uint8_t {
  kRead,
  // Read what tells of the host's own systems: where an endpoint leads and what
  // it answered, or why the database refused an event.
  kInspect,
  // Make, change or delete.
  kChange,
  // Disable an endpoint, or undo that.
  kDisable,
  // Test, retry, replay or backfill.
  kSend,
  // Claim an endpoint's deliveries, and end their leases.
  kConsume,
};

// The resources. They borrow their text.

// Every environment.
struct Installation {};

// All the tenants of one environment.
struct Environment {
  std::string_view name;
};

// A tenant of the caller's environment.
struct Tenant {
  std::string_view name;
};

// What the host has registered of such a tenant.
struct Registration {
  std::string_view tenant;
};

struct Endpoint {
  std::string_view tenant_key;
  int kind = 0;
  bool internal = false;
};

// A field of postern.v1.Endpoint, to set it or to search by it.
struct EndpointField {
  std::string_view name;
};

// A type of event, with its entry in the catalogue.
struct EventType {
  bool for_customers = false;
};

struct Event {
  std::string_view tenant_key;
  EventType type;
  v1::Event::State state{};
  // For a test event, the endpoint that it was sent to.
  std::optional<Endpoint> tested;
};

struct Delivery {
  Endpoint endpoint;
  EventType type;
  bool discarded = false;
};

// A chain of the caller's environment.
struct AuditChain {
  std::string_view scope;
};

struct ApiKey {
  const v1::Key& key;
};

using Resource =
    std::variant<Installation, Environment, Tenant, Registration, Endpoint,
                 EndpointField, EventType, Event, Delivery, AuditChain, ApiKey>;

// OK if `caller` may do `action` to `resource`. NOT_FOUND if it may not even
// learn that the resource exists, and otherwise PERMISSION_DENIED with the
// reason.
absl::Status Check(const v1::Key& caller, Action action,
                   const Resource& resource);

inline bool May(const v1::Key& caller, Action action,
                const Resource& resource) {
  return Check(caller, action, resource).ok();
}

// Whether the caller has to keep to one tenant.
inline bool IsConfined(const v1::Key& caller) {
  return !caller.tenant().empty();
}

// Whether the caller has to keep to the types that the catalogue marks for
// customers.
inline bool IsCustomer(const v1::Key& caller) { return caller.portal(); }

// Whether an endpoint is part of the host's own system, even if it has a
// tenant.
bool BelongsToHost(const Endpoint& endpoint);

// The tenant that a request means: the one that it names, or else the caller's,
// or else none.
absl::StatusOr<std::string> TenantFor(const v1::Key& caller,
                                      const std::string& named);

// The same for the scope of an audit chain.
absl::StatusOr<std::string> AuditScopeFor(const v1::Key& caller,
                                          const std::string& named);

}  // namespace postern::access
