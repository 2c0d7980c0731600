#pragma once

#include <absl/status/statusor.h>

#include "libs/common/domain/audit/format.h"
#include "libs/common/platform/crypto/keyring.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/loop.h"

namespace postern::admin {

// Moves the entries that hosts write with postern.audit() into their chains. It
// goes round the chains, so that a busy one delays no other. Not thread-safe.
class Chainer {
 public:
  static constexpr loop::Pace kPace{absl::Milliseconds(20), absl::Seconds(1)};

  // Both must outlive it.
  Chainer(db::Database& db, const crypto::Keyring& keyring)
      : db_(db), keyring_(keyring) {}

  absl::StatusOr<loop::Progress> Run();

 private:
  db::Database& db_;
  const crypto::Keyring& keyring_;
  // The last chain of this round. It is empty between rounds.
  audit::ChainId last_;
  // After a failure the round goes on one chain at a time, past the one at
  // fault.
  bool one_by_one_ = false;
};

}  // namespace postern::admin
