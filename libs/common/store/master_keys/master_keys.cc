#include "libs/common/store/master_keys/master_keys.h"

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <utility>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/audit_log/subjects.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "libs/common/store/master_keys/sql.h"
#include "libs/common/store/sealed.h"

namespace postern::master_keys {
namespace {

// Lists the keys without counting what they seal, since counting is too slow
// for a service's start.
absl::StatusOr<std::vector<MasterKey>> ReadKeys(db::Transaction& tx) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::MasterKeyList{}));
  return rows.Map([](const auto& row) {
    return MasterKey{ToHex(row.id), row.is_current, row.forgotten};
  });
}

absl::Status CheckHolds(const crypto::Keyring& keyring, const MasterKey& key) {
  const std::vector<std::string> held = keyring.Ids();
  if (key.forgotten || std::ranges::count(held, key.id) > 0)
    return absl::OkStatus();
  return Invalid(
      "master_key: holds {} but not {}, which this installation uses; add that "
      "key to the list or, if it is lost, run `postern master-key forget {}`",
      absl::StrJoin(held, ", "), key.id, key.id);
}

// Every table that holds sealed values, and where it is counted.
constexpr std::array<std::pair<const SealedTable*, int64_t SealedCounts::*>, 2>
    kSealedTables{{
        {&endpoints::kSealedSecrets, &SealedCounts::endpoints},
        {&audit_log::kSealedSubjectKeys, &SealedCounts::audit_subjects},
    }};

// Seals each value again under the first key. For a value that does not open,
// the reason is added to `faults`.
std::vector<SealedValue> SealAgain(const crypto::Keyring& keyring,
                                   const SealedTable& table,
                                   std::span<const SealedValue> values,
                                   std::vector<absl::Status>& faults) {
  std::vector<SealedValue> changes;
  for (const SealedValue& value : values) {
    const std::string owner = FormatId(table.id_prefix, value.id);
    const auto secrets = Annotate(owner, keyring.Open(value.bytes, owner));
    if (secrets.ok()) {
      changes.push_back({value.id, value.bytes, keyring.Seal(*secrets, owner)});
    } else {
      faults.push_back(secrets.status());
    }
  }
  return changes;
}

absl::Status ResealTable(db::Database& db, const crypto::Keyring& keyring,
                         const SealedTable& table,
                         int64_t SealedCounts::* count,
                         const std::string& key_id, int chunk,
                         const std::function<void(const Resealed&)>& on_step) {
  for (int64_t after = std::numeric_limits<int64_t>::min();;) {
    ASSIGN_OR_RETURN(const std::vector<SealedValue> values,
                     db.Transact([&](db::Transaction& tx) {
                       return table.find(tx, FromHex(key_id), after, chunk);
                     }));
    if (values.empty()) return absl::OkStatus();
    Resealed step;
    const std::vector<SealedValue> changes =
        SealAgain(keyring, table, values, step.faults);
    ASSIGN_OR_RETURN(step.*count, db.Transact([&](db::Transaction& tx) {
      return table.replace(tx, changes);
    }));
    on_step(step);
    after = values.back().id;
  }
}

}  // namespace

absl::StatusOr<std::vector<MasterKey>> ListMasterKeys(db::Database& db) {
  ASSIGN_OR_RETURN(std::vector<MasterKey> keys, db.Transact(ReadKeys));
  for (MasterKey& key : keys) {
    for (const auto& [table, count] : kSealedTables) {
      ASSIGN_OR_RETURN(key.sealed.*count, db.Transact([&](db::Transaction& tx) {
        return table->count(tx, FromHex(key.id));
      }));
    }
  }
  return keys;
}

absl::Status AdoptKeyring(db::Database& db, const crypto::Keyring& keyring) {
  const std::vector<std::string> ids = keyring.Ids();
  RETURN_IF_ERROR(db.Transact([&](db::Transaction& tx) {
    RETURN_IF_ERROR(tx.Execute(sql::MasterKeyLock{}));
    ASSIGN_OR_RETURN(const std::vector<MasterKey> keys, ReadKeys(tx));
    for (const MasterKey& key : keys) RETURN_IF_ERROR(CheckHolds(keyring, key));
    return tx.Execute(sql::MasterKeyChoose{.id = FromHex(ids.front())});
  }));
  spdlog::info("master_key: seals with {}, opens with {}", ids.front(),
               absl::StrJoin(ids, ", "));
  return absl::OkStatus();
}

absl::Status ForgetMasterKey(db::Database& db, std::string_view id) {
  return db.Transact([&](db::Transaction& tx) {
    ASSIGN_OR_RETURN(const std::vector<MasterKey> keys, ReadKeys(tx));
    for (const MasterKey& key : keys) {
      if (absl::EqualsIgnoreCase(key.id, ToAbsl(Trim(id))))
        return tx.Execute(sql::MasterKeyForget{.id = FromHex(key.id)});
    }
    // The argument is not quoted, in case the user gave a key instead of an id.
    return absl::NotFoundError(
        "no master key in use has that id; `postern master-key status` lists "
        "them");
  });
}

absl::Status Reseal(db::Database& db, const crypto::Keyring& keyring, int chunk,
                    const std::function<void(const Resealed&)>& on_step) {
  const std::vector<std::string> ids = keyring.Ids();
  ASSIGN_OR_RETURN(const std::vector<MasterKey> keys, db.Transact(ReadKeys));
  // Values are resealed only under the services' current key, since the
  // services might not have any other.
  if (!keys.empty() && keys.front().id != ids.front()) {
    return Invalid(
        "master_key: begins with {}, but the services seal with {}; give the "
        "list that they run with",
        ids.front(), keys.front().id);
  }
  for (const MasterKey& key : keys) RETURN_IF_ERROR(CheckHolds(keyring, key));

  for (const std::string& id : ids) {
    if (id == ids.front()) continue;
    for (const auto& [table, count] : kSealedTables)
      RETURN_IF_ERROR(
          ResealTable(db, keyring, *table, count, id, chunk, on_step));
  }
  return absl::OkStatus();
}

}  // namespace postern::master_keys
