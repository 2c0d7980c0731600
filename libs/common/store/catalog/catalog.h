#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/events/subscription.h"
#include "libs/common/platform/db/database.h"
#include "postern/v1/catalog.pb.h"

// Each environment's catalogue of event types.

namespace postern::catalog {

struct TypeQuery {
  std::string_view environment;
  std::string_view after;
  // Empty means any.
  std::string_view name;
  bool customers_only = false;
  bool with_archived = true;
  bool descending = false;
  int limit = 0;
};

// They come in order of name.
absl::StatusOr<std::vector<v1::EventType>> ListTypes(db::Transaction& tx,
                                                     const TypeQuery& query);

// Those of `names` that are missing or archived, or that customers may not see.
absl::StatusOr<std::set<std::string>> FindUnoffered(
    db::Transaction& tx, std::string_view environment, bool customers_only,
    std::set<std::string> names);

// Makes the catalogue if there is none, and keeps others from changing it.
absl::Status Lock(db::Transaction& tx, std::string_view environment);

// Adds or replaces a type in a locked catalogue. FAILED_PRECONDITION if that is
// full.
absl::Status WriteType(db::Transaction& tx, std::string_view environment,
                       const v1::EventType& type);

// Returns whether there was such a type.
absl::StatusOr<bool> DeleteType(db::Transaction& tx,
                                std::string_view environment,
                                std::string_view name);

absl::StatusOr<bool> RefusesUnknownTypes(db::Transaction& tx,
                                         std::string_view environment);
absl::Status SetRefusesUnknownTypes(db::Transaction& tx,
                                    std::string_view environment, bool refuses);

// The types that customers may see: test events, and those that the catalogue
// marks. It reads each environment's once. `tx` must outlive it.
class CustomerTypes {
 public:
  explicit CustomerTypes(db::Transaction& tx) : tx_(tx) {}

  // Those types if `restricted`, and otherwise every type.
  absl::StatusOr<events::TypeSet> If(bool restricted,
                                     std::string_view environment);

 private:
  db::Transaction& tx_;
  std::map<std::string, events::TypeSet> known_;
};

}  // namespace postern::catalog
