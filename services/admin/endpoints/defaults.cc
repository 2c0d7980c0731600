#include "services/admin/endpoints/defaults.h"

#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/domain/wire/profile.h"
#include "libs/common/domain/wire/secrets.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/endpoints/defaults.h"

namespace postern::admin {

absl::StatusOr<v1::EndpointDefaults> GetEndpointDefaults(
    const Call& call, const v1::GetEndpointDefaultsRequest& /*request*/) {
  return call.db.Transact([&](db::Transaction& tx) {
    return endpoints::ReadDefaults(tx, call.caller.environment());
  });
}

absl::StatusOr<v1::EndpointDefaults> SetEndpointDefaults(
    const Call& call, const v1::SetEndpointDefaultsRequest& request) {
  v1::EndpointDefaults defaults = request.defaults();
  defaults.DiscardUnknownFields();
  // The profile must suit the secrets that a new endpoint gets.
  internal::v1::EndpointSecrets secrets;
  ASSIGN_OR_RETURN(*secrets.mutable_current(), wire::MakeSigningKeys("", ""));
  RETURN_IF_ERROR(wire::CheckWireProfile(defaults.wire_profile(), secrets));
  RETURN_IF_ERROR(policy::CheckOverrides(defaults.policy(), call.settings));
  RETURN_IF_ERROR(call.db.Transact([&](db::Transaction& tx) {
    const std::string& environment = call.caller.environment();
    ASSIGN_OR_RETURN(const v1::EndpointDefaults before,
                     endpoints::ReadDefaults(tx, environment));
    if (before.SerializeAsString() == defaults.SerializeAsString())
      return absl::OkStatus();
    RETURN_IF_ERROR(endpoints::WriteDefaults(tx, environment, defaults));
    return call.Audit(
        tx, {.action = "endpoint_defaults.set", .context = ToJson(defaults)});
  }));
  return defaults;
}

absl::Status ApplyDefaults(const Call& call, v1::Endpoint& given) {
  if (given.kind() != v1::Endpoint::KIND_UNSPECIFIED &&
      given.kind() != kinds::Default().number)
    return absl::OkStatus();
  ASSIGN_OR_RETURN(const v1::EndpointDefaults defaults,
                   GetEndpointDefaults(call, {}));
  if (!given.has_wire_profile())
    *given.mutable_wire_profile() = defaults.wire_profile();
  if (!given.has_policy()) *given.mutable_policy() = defaults.policy();
  return absl::OkStatus();
}

}  // namespace postern::admin
