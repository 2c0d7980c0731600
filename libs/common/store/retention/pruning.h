#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/store/position.h"
#include "libs/common/store/prune.h"
#include "libs/common/store/retention/tables.h"

namespace postern::retention {

inline constexpr std::string_view kAuditLogNote =
    "The audit log is never pruned.";

// Why `table` is not pruned, or empty if it is.
std::string WhySkipped(const RetainedTable& table,
                       const settings::Settings& settings);

// Warns of each table that is not pruned.
void LogSkippedTables(const settings::Settings& settings);

// `settings` with one age for every table, within each one's floor. A table
// that is kept for ever stays so, unless `named` has it.
settings::Settings WithAge(settings::Settings settings, absl::Duration age,
                           std::span<const std::string> named);

// One pruning run through some tables, in every environment. It can stop after
// any step, and another process can resume it from its bookmark. Not
// thread-safe.
class Pruning {
 public:
  struct Options {
    // Empty means all.
    std::vector<std::string> tables;
    int chunk = 0;  // Zero means `prune_chunk`.
    bool dry_run = false;
  };

  // An empty `bookmark` is the start. `settings` must outlive the result.
  static absl::StatusOr<Pruning> Open(const settings::Settings& settings,
                                      const Options& options,
                                      std::string_view bookmark);

  std::span<const RetainedTable* const> tables() const { return tables_; }
  bool done() const { return at_ == tables_.size(); }

  // The table that the next step works on. The run must not be done.
  const RetainedTable& table() const { return *tables_[at_]; }

  // Prunes one chunk, and returns how many rows that was. If `tx` does not
  // commit, the run must be opened again.
  absl::StatusOr<int64_t> Step(db::Transaction& tx);

  // Empty when done.
  std::string Bookmark() const;

 private:
  Pruning(const settings::Settings& settings, const Options& options);

  bool Resume(std::string_view bookmark);
  void NextTable();
  void PassSkipped();

  const settings::Settings& settings_;
  const int chunk_;
  const bool dry_run_;
  std::vector<const RetainedTable*> tables_;
  size_t at_ = 0;
  WalkKey after_;
  uint64_t deleted_ = 0;  // From this table, by the whole run.
};

}  // namespace postern::retention
