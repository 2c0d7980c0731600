#include "libs/common/store/api_keys/authorizer.h"

#include <chrono>
#include <memory>
#include <utility>

#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/status.h"

namespace postern::api_keys {
namespace {

absl::StatusOr<access::Caller> AdmitService(std::string_view given,
                                            std::string_view token) {
  static const auto kNoKey = std::make_shared<const v1::Key>();
  if (!token.empty() && crypto::SecretsEqual(given, token)) return kNoKey;
  return absl::UnauthenticatedError(
      "authorization: this is not the service credential for this call");
}

}  // namespace

const v1::Access* Authorizer::RuleFor(
    const google::protobuf::Descriptor& request) {
  const google::protobuf::MethodOptions& options =
      rpc::MethodTaking(request).options();
  return options.HasExtension(v1::access) ? &options.GetExtension(v1::access)
                                          : nullptr;
}

Cache::Found Authorizer::Fulfilling(std::shared_ptr<Verdict> verdict) {
  return [verdict = std::move(verdict)](const auto& caller) {
    verdict->set_value(caller);
  };
}

void Authorizer::Judge(const rpc::Metadata& metadata, const v1::Access* rule,
                       bool all_environments, Cache::Found then) {
  if (rule == nullptr)
    return then(absl::PermissionDeniedError(
        "authorization: this call does not say who may make it"));
  const absl::StatusOr<rpc::Credential> credential =
      rpc::CredentialOf(metadata);
  if (!credential.ok()) return then(credential.status());
  if (rule->service() != v1::Access::SERVICE_UNSPECIFIED)
    return then(
        AdmitService(credential->secret, rule->service() == v1::Access::RELAY
                                             ? settings_.relay_token
                                             : settings_.sender_token));

  const access::Call call{
      .rule = *rule,
      .tenants = rpc::ValuesOf(
          metadata, {access::kTenantMetadata, access::kBinaryTenantMetadata}),
      .must_narrow = credential->scheme == rpc::kNarrowed,
      .all_environments = all_environments};
  keys_.Find(credential->secret,
             [this, call, then = std::move(then)](const auto& key) {
               then(Admit(key, call));
             });
}

absl::StatusOr<access::Caller> Authorizer::Admit(
    const absl::StatusOr<access::Caller>& key, const access::Call& call) {
  RETURN_IF_ERROR(key.status());
  const auto uptime = std::chrono::steady_clock::now().time_since_epoch();
  RETURN_IF_ERROR(
      rate_limits_.Count(**key, absl::UnixEpoch() + absl::FromChrono(uptime)));
  return access::Admit(*key, call);
}

}  // namespace postern::api_keys
