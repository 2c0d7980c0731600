#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/crypto/keyring.h"
#include "libs/common/platform/db/database.h"

// Which master keys an installation depends on, and how it moves off one.

namespace postern::master_keys {

// How many endpoints' secrets, and how many audit subjects' keys.
struct SealedCounts {
  int64_t endpoints = 0;
  int64_t audit_subjects = 0;
};

struct MasterKey {
  // As in Keyring::Ids.
  std::string id;

  // The service that started last seals with it.
  bool current = false;

  // Services start without it.
  bool forgotten = false;

  SealedCounts sealed;
};

// The current key, and then every other that seals something.
absl::StatusOr<std::vector<MasterKey>> ListMasterKeys(db::Database& db);

// For a service that is starting: makes the first key of `keyring` current.
// INVALID_ARGUMENT if `keyring` lacks a listed key that is not forgotten.
absl::Status AdoptKeyring(db::Database& db, const crypto::Keyring& keyring);

// Lets services start without a key that is lost. What it sealed is kept.
absl::Status ForgetMasterKey(db::Database& db, std::string_view id);

struct Resealed : SealedCounts {
  // Why each damaged value was passed over.
  std::vector<absl::Status> faults;
};

// Moves what the other keys of `keyring` seal to its first, which must be the
// current one, and tells `on_step` of each transaction of up to `chunk`
// rows. It can run beside the services, and be cut off and repeated.
absl::Status Reseal(db::Database& db, const crypto::Keyring& keyring, int chunk,
                    const std::function<void(const Resealed&)>& on_step);

}  // namespace postern::master_keys
