#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "libs/common/domain/sources/config.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/store/dialects/source.h"
#include "libs/common/store/sources/lease.h"

namespace postern::relay {

// Moves one source's rows into Postern, whenever no other relay does.
//
// A row's event and its receipt commit together, and the receipt stays until
// the source has let the row go. So whatever dies between the two commits, the
// row becomes one event. Not thread-safe; `db` and `settings` must outlive it.
class Drain {
 public:
  Drain(db::Database& db, const settings::Settings& settings,
        sources::Config config, std::unique_ptr<dialects::Source> source,
        std::function<void()> on_stored);

  // Leaves the source to another relay.
  ~Drain();

  // Moves one batch. It holds none of Postern's connections while it waits for
  // the source.
  absl::StatusOr<loop::Progress> Step();

  const sources::Config& config() const { return config_; }

 private:
  using Clock = std::chrono::steady_clock;

  absl::Status Claim();
  absl::StatusOr<loop::Progress> Move();
  absl::Status Store(std::span<const sources::Row> rows,
                     std::span<const std::string> receipts);
  absl::Status Record(const absl::Status& outcome, bool renew);

  db::Database& db_;
  const settings::Settings& settings_;
  const sources::Config config_;
  const std::unique_ptr<dialects::Source> source_;
  const std::function<void()> on_stored_;
  prometheus::Counter& stored_;
  prometheus::Counter& repeated_;
  prometheus::Counter& dead_lettered_;

  sources::Lease lease_;
  // Set while this relay has the lease. It has only what has committed.
  std::optional<sources::Receipts> receipts_;
  sources::Report report_;
  // When next to claim the source or, while it is held, to report.
  Clock::time_point due_;
  int limit_;
};

}  // namespace postern::relay
