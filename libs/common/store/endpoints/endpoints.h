#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/ids.h"
#include "libs/common/domain/policy/endpoint_state.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/holds/holds.h"
#include "libs/common/store/prune.h"
#include "libs/common/store/sealed.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::endpoints {

// An endpoint as it is stored. A deleted one keeps its row, without its URL and
// secrets, so that its deliveries can still be read.
struct Record {
  EndpointId id = 0;
  // It has none of the fields that come from the secrets.
  v1::Endpoint endpoint;
  std::string sealed_secrets;

  // Write does not read these three.
  std::vector<std::string> stored_features;
  policy::EndpointState state;
  // The widest hold that covers it, without its reason.
  std::optional<holds::Hold> hold;

  // It borrows from this record.
  access::Endpoint resource() const {
    return {state.tenant_key, endpoint.kind(), endpoint.internal()};
  }
};

// It may be deleted, and is read without a lock.
absl::StatusOr<std::optional<Record>> Read(db::Transaction& tx,
                                           const policy::Policy& defaults,
                                           EndpointId id);

// Creates or replaces an endpoint. The state of one that exists must be locked.
// Empty secrets keep those that are stored.
absl::Status Write(db::Transaction& tx, const Record& record);

// Its state must be locked, and marked as deleted too.
absl::Status Delete(db::Transaction& tx, EndpointId id);

// Where requests went for a time.
struct UrlSpan {
  absl::Time began_at;
  absl::Time ended_at;
  bool internal = false;
  std::string url;
};

// Its present URL, and its last 100 before that.
absl::StatusOr<std::vector<UrlSpan>> ListUrls(db::Transaction& tx,
                                              EndpointId id);

// How many endpoints use each feature. It looks at `limit` of them at most.
absl::StatusOr<std::map<std::string, int64_t>> CountFeatures(
    db::Transaction& tx, int limit);

// How many client certificates have ended or soon will, up to 10,000.
absl::StatusOr<int64_t> CountExpiringCertificates(db::Transaction& tx);

// Locks a name within a tenant until `tx` ends.
absl::Status LockName(db::Transaction& tx, std::string_view tenant_key,
                      std::string_view name);

// The live endpoint that has an external id.
absl::StatusOr<std::optional<EndpointId>> FindByExternalId(
    db::Transaction& tx, std::string_view tenant_key,
    std::string_view external_id);

// The same for an imported id.
absl::StatusOr<std::optional<EndpointId>> FindImported(
    db::Transaction& tx, std::string_view tenant_key,
    std::string_view imported_id);

// Calls one of those two. No other endpoint can take the name until `tx` ends.
absl::StatusOr<std::optional<EndpointId>> LockAndFind(
    db::Transaction& tx, std::string_view tenant_key, std::string_view name,
    decltype(FindImported) find);

// Deletes up to `limit` of a tenant's endpoints and blanks all that describes
// them. It counts them.
absl::StatusOr<int> Purge(db::Transaction& tx, const policy::Policy& defaults,
                          std::string_view tenant_key, int limit);

// Removes the rows of deleted endpoints that have no deliveries left.
absl::StatusOr<Pruned> Prune(db::Transaction& tx, const Chunk& chunk);

extern const SealedTable kSealedSecrets;

// An all_tenants endpoint has its environment alone as its key.
std::string TenantKeyOf(const v1::Endpoint& endpoint);

// Labels as they are stored: each is name=value.
std::vector<std::string> EncodeLabels(
    const google::protobuf::Map<std::string, std::string>& labels);

}  // namespace postern::endpoints
