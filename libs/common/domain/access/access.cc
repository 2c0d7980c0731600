#include "libs/common/domain/access/access.h"

#include <algorithm>
#include <array>

#include "libs/common/domain/access/keys.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/kinds/kind.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/status.h"

namespace postern::access {
namespace {

using v1::Key;

absl::Status Hidden() {
  return absl::NotFoundError("there is no such resource");
}

absl::Status DeniedIf(bool denied, const char* reason) {
  return denied ? absl::PermissionDeniedError(reason) : absl::OkStatus();
}

bool Reaches(const Key& caller, std::string_view tenant_key) {
  return EnvironmentOf(tenant_key) == caller.environment() &&
         (!IsConfined(caller) || TenantOf(tenant_key) == caller.tenant());
}

absl::Status Decide(const Key& caller, Action /*action*/,
                    const Installation& /*all*/) {
  return DeniedIf(
      !Permits(caller, Key::OPERATE_INSTALLATION),
      "only a key with OPERATE_INSTALLATION reaches every environment");
}

absl::Status Decide(const Key& caller, Action action,
                    const Environment& environment) {
  if (environment.name != caller.environment())
    return Decide(caller, action, Installation());
  return DeniedIf(IsConfined(caller), "this key is confined to one tenant");
}

absl::Status Decide(const Key& caller, Action /*action*/,
                    const Tenant& tenant) {
  return DeniedIf(IsConfined(caller) && tenant.name != caller.tenant(),
                  "this key is confined to another tenant");
}

// A tenant must not lift its own rate limit.
absl::Status Decide(const Key& caller, Action action,
                    const Registration& registration) {
  return action == Action::kRead
             ? Decide(caller, action, Tenant{registration.tenant})
             : Decide(caller, action, Environment{caller.environment()});
}

absl::Status RequireForKind(const Key& caller, const kinds::Kind& kind) {
  return kind.also_needs == Key::PERMISSION_UNSPECIFIED
             ? absl::OkStatus()
             : Require(caller, kind.also_needs);
}

absl::Status DecideChange(const Key& caller, const Endpoint& endpoint) {
  RETURN_IF_ERROR(DeniedIf(endpoint.internal && !Permits(caller, Key::OPERATE),
                           "internal: only a key with OPERATE can make or "
                           "change an internal endpoint"));
  const kinds::Kind& kind = kinds::Of(endpoint.kind);
  if (IsConfined(caller) && BelongsToHost(endpoint))
    return absl::PermissionDeniedError(fmt::format(
        "kind: a tenant's key cannot make or change {}", kind.noun));
  return RequireForKind(caller, kind);
}

absl::Status Decide(const Key& caller, Action action,
                    const Endpoint& endpoint) {
  const kinds::Kind& kind = kinds::Of(endpoint.kind);
  const bool for_customers =
      kind.audience == kinds::Audience::kCustomers && !endpoint.internal;
  if (!Reaches(caller, endpoint.tenant_key) ||
      (IsCustomer(caller) && !for_customers))
    return Hidden();
  switch (action) {
    case Action::kRead:
      return absl::OkStatus();
    case Action::kInspect:
      return DeniedIf(
          IsConfined(caller) && endpoint.internal,
          "a tenant's key cannot see where an internal endpoint leads");
    case Action::kDisable:
      RETURN_IF_ERROR(DeniedIf(
          IsCustomer(caller),
          "status: a portal can neither disable an endpoint nor undo that"));
      return DecideChange(caller, endpoint);
    case Action::kChange:
      return DecideChange(caller, endpoint);
    case Action::kSend:
      if (IsConfined(caller)) RETURN_IF_ERROR(RequireForKind(caller, kind));
      return DeniedIf(IsConfined(caller) && BelongsToHost(endpoint),
                      "a tenant's key cannot send to the host's pull or "
                      "internal endpoints");
    case Action::kConsume:
      return kind.pulled
                 ? absl::OkStatus()
                 : absl::FailedPreconditionError("it is not a pull endpoint");
  }
  return Hidden();
}

absl::Status Decide(const Key& caller, Action action,
                    const EndpointField& field) {
  constexpr auto kSetByPortals = std::to_array<std::string_view>(
      {"url", "types", "description", "headers", "filters", "oauth2", "tls",
       "cloudevents", "aws", "login", "rabbitmq", "transformation",
       "transformation_template"});
  if (action == Action::kChange && field.name == "critical")
    return DeniedIf(!Permits(caller, Key::OPERATE),
                    "only a key with OPERATE can set it");
  if (!IsCustomer(caller)) return absl::OkStatus();
  if (action == Action::kRead)
    return DeniedIf(field.name == "labels" || field.name == "external_id",
                    "a portal cannot search by the host's names");
  return DeniedIf(
      std::ranges::count(kSetByPortals,
                         field.name.substr(0, field.name.find('.'))) == 0,
      "a portal cannot set it");
}

absl::Status Decide(const Key& caller, Action action, const EventType& type) {
  if (!IsCustomer(caller)) return absl::OkStatus();
  if (!type.for_customers) return Hidden();
  return DeniedIf(action == Action::kInspect,
                  "a portal cannot see the host's notes on a type");
}

absl::Status Decide(const Key& caller, Action action, const Event& event) {
  // The host has not sent these, and may not mean its customer to know of them.
  const bool withheld = event.state == v1::Event::SCHEDULED ||
                        event.state == v1::Event::DISCARDED;
  if (!Reaches(caller, event.tenant_key) || (IsCustomer(caller) && withheld))
    return Hidden();
  RETURN_IF_ERROR(Decide(caller, Action::kRead, event.type));
  if (event.tested)
    RETURN_IF_ERROR(Decide(caller, Action::kRead, *event.tested));
  return action == Action::kInspect ? Require(caller, Key::OPERATE)
                                    : absl::OkStatus();
}

absl::Status Decide(const Key& caller, Action action,
                    const Delivery& delivery) {
  if (IsCustomer(caller) && delivery.discarded) return Hidden();
  RETURN_IF_ERROR(Decide(caller, Action::kRead, delivery.type));
  RETURN_IF_ERROR(Decide(caller, action, delivery.endpoint));
  return DeniedIf(
      action == Action::kSend && delivery.discarded && IsConfined(caller),
      "a tenant's key cannot send what an operator has discarded");
}

absl::Status Decide(const Key& caller, Action action, const AuditChain& chain) {
  RETURN_IF_ERROR(DeniedIf(
      IsConfined(caller) && chain.scope != audit::ScopeOf(caller.tenant()),
      "this key is confined to its tenant's chain"));
  if (action == Action::kChange && chain.scope == audit::kPlatformScope)
    return Decide(caller, action, Installation());
  return absl::OkStatus();
}

// A key may make or revoke only keys that can do no more than it can.
absl::Status Decide(const Key& caller, Action action, const ApiKey& other) {
  if (!Reaches(caller, TenantKey(other.key.environment(), other.key.tenant())))
    return Hidden();
  if (action == Action::kRead) return absl::OkStatus();
  for (const int number : other.key.permissions()) {
    const auto permission = static_cast<Key::Permission>(number);
    if (number > 0 && Key::Permission_IsValid(number) &&
        !Permits(caller, permission))
      return absl::PermissionDeniedError("permissions: the calling key lacks " +
                                         Key::Permission_Name(permission));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Check(const Key& caller, Action action, const Resource& resource) {
  return std::visit(
      [&](const auto& what) { return Decide(caller, action, what); }, resource);
}

bool BelongsToHost(const Endpoint& endpoint) {
  return endpoint.internal ||
         kinds::Of(endpoint.kind).audience == kinds::Audience::kHost;
}

absl::StatusOr<std::string> TenantFor(const Key& caller,
                                      const std::string& named) {
  if (named.empty()) return caller.tenant();
  RETURN_IF_ERROR(
      Annotate("tenant", Check(caller, Action::kRead, Tenant{named})));
  return named;
}

absl::StatusOr<std::string> AuditScopeFor(const Key& caller,
                                          const std::string& named) {
  if (named.empty())
    return IsConfined(caller) ? audit::ScopeOf(caller.tenant()) : "";
  RETURN_IF_ERROR(
      Annotate("scope", Check(caller, Action::kRead, AuditChain{named})));
  return named;
}

}  // namespace postern::access
