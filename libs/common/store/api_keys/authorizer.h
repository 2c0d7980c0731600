#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "libs/common/domain/access/call.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/settings/settings.h"
#include "postern/v1/key.pb.h"

namespace grpc {
class ServerContextBase;
}

namespace postern::api_keys {

// Holds each call to the `access` option of its RPC. Good keys are remembered
// for a few seconds, which is how long a revoked one can still work.
// Thread-safe; the arguments must outlive it.
class Authorizer {
 public:
  Authorizer(db::Database& db, const settings::Settings& settings)
      : db_(db), settings_(settings) {}

  // Returns the key that the call acts with, which is empty for a call from
  // another service. UNAUTHENTICATED without a working credential.
  template <typename Request>
  absl::StatusOr<access::Caller> Authorize(
      const grpc::ServerContextBase& context, const Request& request) {
    static const v1::Access* const kRule = RuleFor(*Request::descriptor());
    bool all_environments = false;
    if constexpr (requires { request.all_environments(); })
      all_environments = request.all_environments();
    return Authorize(context, kRule, all_environments);
  }

  // The working key that has this secret, or UNAUTHENTICATED.
  absl::StatusOr<access::Caller> Authenticate(std::string_view secret);

 private:
  using Clock = std::chrono::steady_clock;

  // Null if the RPC declares none, and then nobody may call it.
  static const v1::Access* RuleFor(const google::protobuf::Descriptor& request);

  absl::StatusOr<access::Caller> Authorize(
      const grpc::ServerContextBase& context, const v1::Access* rule,
      bool all_environments);

  db::Database& db_;
  const settings::Settings& settings_;

  std::mutex mutex_;
  std::unordered_map<std::string, access::Caller> known_;
  Clock::time_point known_since_;
};

}  // namespace postern::api_keys
