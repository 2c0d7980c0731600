#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"

// What the owner of a table gives to store/master_keys, so that the table's
// secrets can move to another master key.

namespace postern {

struct SealedValue {
  int64_t id = 0;
  std::string bytes;
  // What is to replace `bytes`.
  std::string resealed;
};

// A table in which each row has a sealed value that is bound to the row's id. A
// `key_id` is a master key's, as raw bytes.
struct SealedTable {
  std::string_view id_prefix;
  absl::StatusOr<int64_t> (*count)(db::Transaction&, std::string_view key_id);
  // The next values, in order of id.
  absl::StatusOr<std::vector<SealedValue>> (*find)(db::Transaction&,
                                                   std::string_view key_id,
                                                   int64_t after, int limit);
  // Returns how many were replaced, since one that has changed meanwhile is
  // not.
  absl::StatusOr<int64_t> (*replace)(db::Transaction&,
                                     std::span<const SealedValue>);
};

template <typename Count, typename Find, typename Replace>
constexpr SealedTable MakeSealedTable(std::string_view id_prefix) {
  const auto count = [](db::Transaction& tx, std::string_view key_id) {
    return tx.QueryValue(Count{.key_id = key_id});
  };
  const auto find = [](db::Transaction& tx, std::string_view key_id,
                       int64_t after,
                       int limit) -> absl::StatusOr<std::vector<SealedValue>> {
    ASSIGN_OR_RETURN(
        const auto rows,
        tx.Query(Find{.after = after, .key_id = key_id, .limit = limit}));
    return rows.Map(
        [](const auto& row) { return SealedValue{row.id, row.secrets}; });
  };
  const auto replace =
      [](db::Transaction& tx,
         std::span<const SealedValue> values) -> absl::StatusOr<int64_t> {
    typename Replace::Changes changes;
    for (const SealedValue& value : values)
      changes.Add(
          {.id = value.id, .before = value.bytes, .after = value.resealed});
    ASSIGN_OR_RETURN(const auto changed, tx.Query(Replace{.changes = changes}));
    return std::ssize(changed);
  };
  return {id_prefix, count, find, replace};
}

}  // namespace postern
