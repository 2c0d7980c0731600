#include "libs/common/store/chores/daily.h"

#include <absl/time/time.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>

#include "libs/common/domain/audit/format.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/audit_log/checkpoints.h"
#include "libs/common/store/chores/sql.h"
#include "libs/common/store/retention/pruning.h"
#include "postern/v1/audit_chain.pb.h"

namespace postern::chores {
namespace {

// The last time, up to `now`, at which a UTC clock showed `time_of_day`.
absl::Time LastOccurrence(absl::Duration time_of_day, absl::Time now) {
  const absl::Time first = absl::UnixEpoch() + time_of_day;
  return first + absl::Floor(now - first, absl::Hours(24));
}

// Does one step of a run, advances the bookmark and returns how much it
// handled. The bookmark is empty before the first step and after the last.
using Step = std::function<absl::StatusOr<int64_t>(std::string& bookmark)>;

absl::StatusOr<Pass> Daily(db::Transaction& tx, std::string_view chore,
                           const settings::Settings& settings, bool at_once,
                           const Step& step) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::ChoreRead{.name = chore}));
  std::string bookmark(rows.empty() ? "" : rows[0].bookmark);
  const bool ran_today =
      !rows.empty() &&
      rows[0].succeeded_at >= LastOccurrence(settings.prune_time, tx.now());
  if (bookmark.empty() && !at_once && ran_today) return Pass{.ran = false};
  ASSIGN_OR_RETURN(const int64_t handled, step(bookmark));
  RETURN_IF_ERROR(
      tx.Execute(sql::ChoreRecord{.bookmark = bookmark, .name = chore}));
  return Pass{bookmark.empty() ? loop::Progress::kDone : loop::Progress::kMore,
              handled};
}

}  // namespace

absl::StatusOr<Pass> PruneDaily(db::Transaction& tx,
                                const settings::Settings& settings,
                                bool at_once) {
  const auto step = [&](std::string& bookmark) -> absl::StatusOr<int64_t> {
    if (bookmark.empty()) {
      spdlog::info("prune: starting. {}", retention::kAuditLogNote);
      retention::LogSkippedTables(settings);
    }
    // After a rollback, the bookmark may name a table of the later release.
    if (!retention::Pruning::Open(settings, {}, bookmark).ok())
      bookmark.clear();
    ASSIGN_OR_RETURN(retention::Pruning run,
                     retention::Pruning::Open(settings, {}, bookmark));
    absl::StatusOr<int64_t> deleted = run.done() ? 0 : run.Step(tx);
    bookmark = run.Bookmark();
    return deleted;
  };
  return Daily(tx, kPruneChore, settings, at_once, step);
}

absl::StatusOr<Pass> CheckpointDaily(db::Transaction& tx,
                                     const settings::Settings& settings,
                                     bool at_once) {
  if (settings.audit_signing_key.empty() && !at_once) return Pass{.ran = false};
  const auto step = [&](std::string& bookmark) -> absl::StatusOr<int64_t> {
    ASSIGN_OR_RETURN(const audit::Keys keys,
                     audit::Keys::Parse(settings.audit_signing_key,
                                        settings.audit_public_keys));
    v1::CheckpointAuditRequest request;
    request.set_resume_token(bookmark);
    ASSIGN_OR_RETURN(const auto response,
                     audit_log::CheckpointChains(tx, keys, {}, request));
    bookmark = response.resume_token();
    using Result = v1::CheckpointAuditResponse::Result;
    return std::ranges::count(response.results(), Result::SIGNED,
                              &Result::outcome);
  };
  return Daily(tx, kCheckpointChore, settings, at_once, step);
}

}  // namespace postern::chores
