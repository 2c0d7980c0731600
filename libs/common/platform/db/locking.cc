#include "libs/common/platform/db/locking.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <chrono>

#include "libs/common/platform/status.h"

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

absl::Status Try(Transaction& tx, absl::Duration lock_timeout,
                 const std::function<absl::Status()>& body) {
  RETURN_IF_ERROR(
      tx.Script(fmt::format("SAVEPOINT try; SET LOCAL lock_timeout = {}",
                            absl::ToInt64Milliseconds(lock_timeout)))
          .status());
  absl::Status status = body();
  if (absl::IsUnavailable(status)) return status;
  RETURN_IF_ERROR(
      tx.Script(status.ok() ? "RELEASE try" : "ROLLBACK TO try; RELEASE try")
          .status());
  return status;
}

}  // namespace postern::db
