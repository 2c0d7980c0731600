#include "libs/common/store/chores/vacuum.h"

#include <absl/strings/str_join.h>
#include <absl/time/time.h>

#include <string>

#include "libs/common/platform/status.h"
#include "libs/common/store/chores/sql.h"

namespace postern::chores {
namespace {

// While someone holds an old snapshot, vacuuming frees nothing. Resting this
// many times as long as it took bounds the waste.
constexpr int kRestFactor = 20;

constexpr std::chrono::minutes kRefusalRest(1);

// Shorter than the time after which a loop counts as stalled.
constexpr absl::Duration kTimeout = absl::Seconds(100);

}  // namespace

absl::StatusOr<Pass> Vacuum::Run() {
  const auto began = std::chrono::steady_clock::now();
  if (began < rest_until_) return Pass{.ran = false};
  ASSIGN_OR_RETURN(const auto tables, db_.Query(sql::TableFindBloated{}));
  if (tables.empty()) return Pass();
  // A role that may not vacuum a table is checked for here, because VACUUM
  // would skip the table and still succeed.
  for (const auto& table : tables) {
    if (table.may_vacuum) continue;
    rest_until_ = began + kRefusalRest;
    return absl::FailedPreconditionError(
        std::string(table.name) +
        " needs it, but this role neither owns the table nor has MAINTAIN on "
        "it");
  }

  const absl::Status status =
      db_.Maintain("VACUUM (SKIP_LOCKED, INDEX_CLEANUP ON) " +
                       absl::StrJoin(tables.Map([](const auto& table) {
                         return std::string(table.name);
                       }),
                                     ", "),
                   kTimeout);
  const auto ended = std::chrono::steady_clock::now();
  rest_until_ = ended + (ended - began) * kRestFactor;
  RETURN_IF_ERROR(status);
  return Pass{loop::Progress::kDone, std::ssize(tables)};
}

}  // namespace postern::chores
