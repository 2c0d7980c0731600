#include "libs/common/platform/db/locking.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <chrono>

namespace postern::db {

absl::Status TransactWhenUnlocked(
    Database& db, absl::Duration patience,
    const std::function<absl::Status(Transaction&)>& body,
    const TransactionOptions& options) {
  const auto deadline =
      std::chrono::steady_clock::now() + absl::ToChronoMicroseconds(patience);
  for (absl::Duration wait = absl::Milliseconds(5);;
       wait = std::min(2 * wait, absl::Seconds(1))) {
    absl::Status status = db.Transact(body, options);
    if (!absl::IsAborted(status) || std::chrono::steady_clock::now() > deadline)
      return status;
    absl::SleepFor(wait);
  }
}

}  // namespace postern::db
