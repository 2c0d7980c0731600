#pragma once

#include <absl/status/statusor.h>
#include <google/protobuf/message.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>

#include "libs/common/platform/crypto/keyring.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/prune.h"
#include "postern/v1/key.pb.h"

// The answers to calls that had an idempotency key, which a repeat gets again.

namespace postern::answers {

inline constexpr const char* kKeyMetadata = "idempotency-key";

absl::Status CheckKey(std::string_view key);

// A digest of a call's idempotency key, its API key, its tenant and its method.
// It is empty if the call has no idempotency key.
absl::StatusOr<std::string> IdentityOf(
    const rpc::Metadata& metadata, const v1::Key& caller,
    const google::protobuf::Message& request);

// A call's right to take effect. That of a call without a key is empty.
struct Ticket {
  // Call it in the transaction that makes the change. No repeat makes it again
  // after that, even if the answer is lost. It fails if a repeat has taken
  // over.
  absl::Status Punch(db::Transaction& tx) const;

  std::string identity;
  int64_t token = 0;
};

// Runs a call that changes something once for each idempotency key.
// Thread-safe; the arguments must outlive it.
class Keeper {
 public:
  // A service whose answers can hold secrets must give a keyring.
  Keeper(db::Database& db, const crypto::Keyring* keyring)
      : db_(db), keyring_(keyring) {}

  // Returns what `handle(ticket)` does, or what it did the first time.
  template <typename Handle,
            typename Outcome = std::invoke_result_t<Handle, const Ticket&>>
  Outcome Once(const rpc::Metadata& metadata, const v1::Key& caller,
               const google::protobuf::Message& request,
               const Handle& handle) const {
    typename Outcome::value_type response;
    RETURN_IF_ERROR(
        Run(metadata, caller, request, response, [&](const Ticket& ticket) {
          ASSIGN_OR_RETURN(response, handle(ticket));
          return absl::OkStatus();
        }));
    return response;
  }

 private:
  absl::Status Run(
      const rpc::Metadata& metadata, const v1::Key& caller,
      const google::protobuf::Message& request,
      google::protobuf::Message& response,
      const std::function<absl::Status(const Ticket&)>& handle) const;

  // Takes the key for `ticket`, and returns true. Or it puts the first call's
  // answer in `response`.
  absl::StatusOr<bool> Reserve(db::Transaction& tx, const Ticket& ticket,
                               const google::protobuf::Message& request,
                               google::protobuf::Message& response) const;

  db::Database& db_;
  const crypto::Keyring* const keyring_;
};

// Deletes up to `limit` of the answers about a tenant, and counts them.
absl::StatusOr<int> Purge(db::Transaction& tx, std::string_view tenant_key,
                          int limit);

absl::StatusOr<Pruned> Prune(db::Transaction& tx, const Chunk& chunk);

}  // namespace postern::answers
