#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "postern/v1/audit_chain.pb.h"

namespace postern::audit_log {

// A search of one environment's entries. A filter that is empty means any.
struct Query {
  std::string_view environment;
  std::string_view scope;
  std::string_view actor;
  std::string_view target;
  // An action, or a prefix that ends in `*`.
  std::string_view action;
  absl::Time since;
  // Only the index of `scope` is read, even if another filter has a smaller
  // one.
  bool keep_to_scope = false;
};

// The order of entries in a search.
struct SortKey {
  absl::Time recorded_at;
  int64_t sequence = 0;
  std::string scope;
};

struct Found {
  // The newest comes first.
  std::vector<v1::AuditRecord> records;
  // Set if the search stopped early, having looked at as many entries as it
  // may.
  std::optional<SortKey> stopped_at;
};

SortKey SortKeyOf(const v1::AuditRecord& record);

// Finds up to `limit` records below `below`.
absl::StatusOr<Found> Search(db::Transaction& tx, const Query& query,
                             const SortKey& below, int limit);

}  // namespace postern::audit_log
