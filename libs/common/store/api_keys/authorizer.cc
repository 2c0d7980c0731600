#include "libs/common/store/api_keys/authorizer.h"

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/api_keys/api_keys.h"

namespace postern::api_keys {
namespace {

constexpr std::chrono::seconds kMemory(4);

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

absl::StatusOr<access::Caller> Authorizer::Authorize(
    const grpc::ServerContextBase& context, const v1::Access* rule,
    bool all_environments) {
  if (rule == nullptr)
    return absl::PermissionDeniedError(
        "authorization: this call does not say who may make it");
  ASSIGN_OR_RETURN(const rpc::Credential credential,
                   rpc::CredentialOf(context));
  const std::string_view secret = credential.secret;
  if (rule->service() != v1::Access::SERVICE_UNSPECIFIED)
    return AdmitService(secret, rule->service() == v1::Access::RELAY
                                    ? settings_.relay_token
                                    : settings_.sender_token);

  ASSIGN_OR_RETURN(access::Caller key, Authenticate(secret));
  const std::vector<std::string_view> tenants = rpc::MetadataOf(
      context, {access::kTenantMetadata, access::kBinaryTenantMetadata});
  if (credential.scheme == rpc::kNarrowed && tenants.empty())
    return Invalid("{}: is required with the scheme Narrowed",
                   access::kTenantMetadata);
  return access::Admit(std::move(key), {.rule = *rule,
                                        .tenants = tenants,
                                        .all_environments = all_environments});
}

absl::StatusOr<access::Caller> Authorizer::Authenticate(
    std::string_view secret) {
  const std::string hash = crypto::Sha256(secret);
  const Clock::time_point asked = Clock::now();
  {
    const std::lock_guard lock(mutex_);
    if (asked - known_since_ > kMemory) {
      known_.clear();
      known_since_ = asked;
    }
    if (const auto found = known_.find(hash); found != known_.end())
      return found->second;
  }

  ASSIGN_OR_RETURN(std::optional<v1::Key> key, FindByHash(db_, hash));
  if (!key)
    return absl::UnauthenticatedError(
        "authorization: the key is unknown or revoked, or has expired");
  auto caller = std::make_shared<const v1::Key>(*std::move(key));
  const std::lock_guard lock(mutex_);
  if (asked >= known_since_) known_[hash] = caller;
  return caller;
}

}  // namespace postern::api_keys
