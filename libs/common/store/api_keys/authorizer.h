#pragma once

#include <absl/status/statusor.h>

#include <future>
#include <memory>
#include <string_view>
#include <utility>

#include "libs/common/domain/access/call.h"
#include "libs/common/domain/access/rate_limits.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/store/api_keys/cache.h"
#include "postern/v1/key.pb.h"

namespace postern::api_keys {

// Holds each call to the `access` option of its RPC, and to its key's rate
// limit. Thread-safe; the arguments must outlive it.
class Authorizer {
 public:
  Authorizer(db::Database& db, const settings::Settings& settings)
      : settings_(settings), keys_(db) {}

  // Gives `then` the key that the call acts with, which is empty for a call
  // from another service. UNAUTHENTICATED without a working credential. It
  // never blocks, and neither must `then`.
  template <typename Request>
  void Authorize(const rpc::Metadata& metadata, const Request& request,
                 Cache::Found then) {
    static const v1::Access* const kRule = RuleFor(*Request::descriptor());
    bool all_environments = false;
    if constexpr (requires { request.all_environments(); })
      all_environments = request.all_environments();
    Judge(metadata, kRule, all_environments, std::move(then));
  }

  // The same for a thread that can wait.
  absl::StatusOr<access::Caller> Authorize(const rpc::Metadata& metadata,
                                           const auto& request) {
    const auto verdict = std::make_shared<Verdict>();
    Authorize(metadata, request, Fulfilling(verdict));
    return verdict->get_future().get();
  }

  // Finds the working key that has this secret, and counts no call.
  void Authenticate(std::string_view secret, Cache::Found then) {
    keys_.Find(secret, std::move(then));
  }

 private:
  using Verdict = std::promise<absl::StatusOr<access::Caller>>;

  static Cache::Found Fulfilling(std::shared_ptr<Verdict> verdict);

  // Null if the RPC declares none, and then nobody may call it.
  static const v1::Access* RuleFor(const google::protobuf::Descriptor& request);

  void Judge(const rpc::Metadata& metadata, const v1::Access* rule,
             bool all_environments, Cache::Found then);
  absl::StatusOr<access::Caller> Admit(
      const absl::StatusOr<access::Caller>& key, const access::Call& call);

  const settings::Settings& settings_;
  access::RateLimits rate_limits_;
  Cache keys_;
};

}  // namespace postern::api_keys
