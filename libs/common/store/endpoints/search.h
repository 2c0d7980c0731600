#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/position.h"

namespace postern::endpoints {

// The little that decides who may use an endpoint, and how.
struct Summary {
  EndpointId id = 0;
  std::string tenant_key;
  int kind = 0;
  bool internal = false;
  bool ordered = false;
  bool customer_types_only = false;
  bool deleted = false;
  bool held = false;

  // It borrows from this summary.
  access::Endpoint resource() const { return {tenant_key, kind, internal}; }
};

// Those of the endpoints that exist.
absl::StatusOr<std::vector<Summary>> Summarize(db::Transaction& tx,
                                               std::span<const EndpointId> ids);

// Whatever is empty means any.
struct Query {
  std::string_view environment;
  std::string_view tenant_key;
  std::string_view external_id;
  std::vector<std::string> labels;
  bool unhealthy = false;
};

// An endpoint that a search has looked at. It has only the fields of its
// resource().
struct Scanned : Summary {
  Bookmark bookmark;
  // It has the query's labels and health, which no index can tell.
  bool matches = false;
};

// The next `limit` live endpoints that may match, oldest first.
absl::StatusOr<std::vector<Scanned>> Scan(db::Transaction& tx,
                                          const Query& query,
                                          const Bookmark& after, int limit);

// The next live endpoints from `from` on, oldest first. They have one of
// `tenant_keys` or, if there are none, are in `environment`.
absl::StatusOr<std::vector<Bookmark>> Walk(
    db::Transaction& tx, std::string_view environment,
    std::span<const std::string> tenant_keys, const Bookmark& from, int limit);

// A tenant's next live endpoints, by when they were made.
absl::StatusOr<std::vector<EndpointId>> WalkTenant(
    db::Transaction& tx, std::string_view tenant_key, Order order,
    const std::optional<Bookmark>& after, int limit);

// The next endpoints, in order of id, that have a delivery of `event` or are
// alive and have one of `tenant_keys`.
absl::StatusOr<std::vector<EndpointId>> ListAudience(
    db::Transaction& tx, const EventId& event,
    std::span<const std::string> tenant_keys, EndpointId after, int limit);

}  // namespace postern::endpoints
