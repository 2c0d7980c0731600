#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "libs/common/domain/sources/config.h"
#include "libs/common/platform/db/database.h"

namespace postern::sources {

using Receipts = std::set<std::string>;

// What a relay has lately seen of a source.
struct Report {
  std::string error;
  // Empty if it could not be counted.
  std::optional<int64_t> backlog;
  std::optional<absl::Time> oldest_at;
  // Whether it has been drained to the end since the last report.
  bool caught_up = false;
};

// One relay's right to drain a source. It runs out unless it is used, and then
// whatever that relay has read can no longer be stored. Not thread-safe;
// `config` must outlive it.
class Lease {
 public:
  Lease(const Config& config, absl::Duration length)
      : config_(config), length_(length) {}

  // Returns the source's receipts, or nothing while another relay has it. Rows
  // that were read before this call must be dropped.
  absl::StatusOr<std::optional<Receipts>> Claim(db::Transaction& tx);

  // Replaces the receipts and renews the lease. FAILED_PRECONDITION if another
  // relay has taken it.
  absl::Status Keep(db::Transaction& tx, const Receipts& receipts) const;

  // Publishes a report, unless another relay has taken the lease. If that is
  // not to be renewed, it ends now.
  absl::Status Record(db::Transaction& tx, const Report& report,
                      bool renew) const;

 private:
  const Config& config_;
  const absl::Duration length_;
  int64_t token_ = 0;
};

}  // namespace postern::sources
