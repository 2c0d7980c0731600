#include "libs/common/store/retention/pruning.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/platform/settings/catalog.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::retention {
namespace {

absl::Status CheckTable(const std::string& name) {
  if (std::ranges::count(RetainedTables(), name, &RetainedTable::name) > 0)
    return absl::OkStatus();
  return Invalid("tables: \"{}\" is not one of {}. {}", Printable(name),
                 TableNames(), kAuditLogNote);
}

}  // namespace

std::string WhySkipped(const RetainedTable& table,
                       const settings::Settings& settings) {
  if (settings.*table.retention > absl::ZeroDuration()) return "";
  return table.setting() + " is off";
}

void LogSkippedTables(const settings::Settings& settings) {
  for (const RetainedTable& table : RetainedTables()) {
    if (const std::string why = WhySkipped(table, settings); !why.empty())
      spdlog::warn("prune: {} is never pruned: {}", table.name, why);
  }
}

settings::Settings WithAge(settings::Settings settings, absl::Duration age,
                           std::span<const std::string> named) {
  for (const RetainedTable& table : RetainedTables()) {
    if (!WhySkipped(table, settings).empty() &&
        std::ranges::count(named, table.name) == 0)
      continue;
    const auto setting = std::ranges::find(settings::Catalog(), table.setting(),
                                           &settings::Setting::name);
    settings.*table.retention =
        std::max(age, std::get<settings::RetentionField>(setting->field).min);
  }
  return settings;
}

Pruning::Pruning(const settings::Settings& settings, const Options& options)
    : settings_(settings),
      chunk_(options.chunk == 0 ? settings.prune_chunk : options.chunk),
      dry_run_(options.dry_run) {
  for (const RetainedTable& table : RetainedTables()) {
    if (options.tables.empty() ||
        std::ranges::count(options.tables, table.name) > 0) {
      tables_.push_back(&table);
    }
  }
}

absl::StatusOr<Pruning> Pruning::Open(const settings::Settings& settings,
                                      const Options& options,
                                      std::string_view bookmark) {
  for (const std::string& name : options.tables)
    RETURN_IF_ERROR(CheckTable(name));
  if (options.chunk < 0 || options.chunk > 100'000)
    return Invalid("chunk: must be from 1 to 100000");
  Pruning run(settings, options);
  if (!bookmark.empty() && !run.Resume(bookmark))
    return Invalid("resume_token: is not from a run over these tables");
  run.PassSkipped();
  return run;
}

absl::StatusOr<int64_t> Pruning::Step(db::Transaction& tx) {
  const Chunk chunk{after_, tx.now() - settings_.*table().retention, chunk_,
                    dry_run_};
  ASSIGN_OR_RETURN(const Pruned pruned,
                   Annotate(table().name, table().prune(tx, chunk)));
  if (!dry_run_) {
    metrics::Counter("postern_pruned_rows_total", "Rows deleted by pruning.",
                     {{"table", std::string(table().name)}})
        .Increment(static_cast<double>(pruned.deleted));
  }
  after_ = pruned.last;
  deleted_ += pruned.deleted;
  if (pruned.more) return pruned.deleted;

  if (!dry_run_)
    spdlog::info("prune: deleted {} from {}", deleted_, table().name);
  NextTable();
  PassSkipped();
  return pruned.deleted;
}

std::string Pruning::Bookmark() const {
  if (done()) return "";
  return fmt::format("{}:{}:{}:{}", table().name, after_.event.ToString(),
                     after_.number, deleted_);
}

bool Pruning::Resume(std::string_view bookmark) {
  const std::vector<std::string> parts = absl::StrSplit(ToAbsl(bookmark), ':');
  if (parts.size() != 4) return false;
  at_ = std::ranges::find(tables_, parts[0], &RetainedTable::name) -
        tables_.begin();
  const absl::StatusOr<EventId> event = EventId::Parse(parts[1]);
  after_.event = event.value_or(EventId());
  return !done() && event.ok() && absl::SimpleAtoi(parts[2], &after_.number) &&
         after_.number >= 0 && absl::SimpleAtoi(parts[3], &deleted_);
}

void Pruning::NextTable() {
  ++at_;
  after_ = {};
  deleted_ = 0;
}

void Pruning::PassSkipped() {
  while (!done() && !WhySkipped(table(), settings_).empty()) NextTable();
}

}  // namespace postern::retention
