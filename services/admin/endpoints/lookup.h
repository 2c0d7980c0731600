#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <optional>
#include <string>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "postern/internal/v1/secrets.pb.h"
#include "postern/v1/endpoint.pb.h"
#include "postern/v1/endpoint_service.pb.h"
#include "services/admin/call.h"

namespace postern::admin {

// The endpoint, if it exists and the caller may see it. It may be deleted.
absl::StatusOr<std::optional<endpoints::Record>> ReadVisible(
    db::Transaction& tx, const Call& call, EndpointId id);

// The same for a request's `endpoint_id`, or NOT_FOUND.
absl::StatusOr<endpoints::Record> FindEndpoint(db::Transaction& tx,
                                               const Call& call,
                                               const std::string& id);

// An endpoint with its secrets.
struct Unsealed : endpoints::Record {
  // An error if the master key that sealed them is missing. The endpoint can
  // then still be read, paused and deleted.
  absl::StatusOr<internal::v1::EndpointSecrets> secrets =
      internal::v1::EndpointSecrets();
};

// NOT_FOUND unless the endpoint is alive and the caller may see it.
absl::StatusOr<Unsealed> ReadUnsealed(db::Transaction& tx, const Call& call,
                                      EndpointId id);

// Whether two have the same settings and secrets.
bool SameSettings(const Unsealed& a, const Unsealed& b);

// Seals its secrets and stores it. It may gain a feature only once every
// service has that.
absl::Status WriteUnsealed(db::Transaction& tx, const Call& call,
                           Unsealed record);

// What the API shows to the caller.
absl::StatusOr<v1::Endpoint> Show(db::Transaction& tx, const Call& call,
                                  const Unsealed& record);

// ReadUnsealed, and then Show.
absl::StatusOr<v1::Endpoint> ReadShown(db::Transaction& tx, const Call& call,
                                       EndpointId id);

struct EndpointPage {
  std::vector<Unsealed> records;
  std::string next_token;
};

// The page that `request` asks for, of the endpoints that the caller may see.
absl::StatusOr<EndpointPage> ReadEndpointPage(
    db::Transaction& tx, const Call& call,
    const v1::ListEndpointsRequest& request);

}  // namespace postern::admin
