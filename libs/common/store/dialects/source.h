#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "libs/common/domain/sources/config.h"
#include "libs/common/domain/sources/row.h"

namespace postern::dialects {

// A read ends with the row that takes its payloads past this.
inline constexpr size_t kBatchBytes = 4 << 20;

// Longer text is cut, which still leaves it too long for an event.
inline constexpr size_t kMostPayloadBytes = 2 << 20;
inline constexpr size_t kMostFieldBytes = 16 << 10;

// A backlog is counted no further.
inline constexpr int kMostCounted = 100'000;

// The outbox table of another database. It connects on demand, bounds every
// wait, and locks no row that it has not been told to let go. Not thread-safe.
class Source {
 public:
  virtual ~Source() = default;

  // The first rows that are not let go, in the layout's order if it has one.
  // There is no cursor, because an earlier row can commit later.
  virtual absl::StatusOr<std::vector<sources::Row>> Read(int limit) = 0;

  // Deletes or marks rows that Read has just returned, unless they have changed
  // since, and says how many. It gives up on a row that a host has locked,
  // because a deadlock could cost the host its transaction. With no rows, it
  // only tries the right.
  virtual absl::StatusOr<int64_t> LetGo(std::span<const sources::Row> rows) = 0;

  // How many rows are not let go.
  virtual absl::StatusOr<int64_t> Count() = 0;
};

// Fails only if the URL is malformed.
absl::StatusOr<std::unique_ptr<Source>> Open(const sources::Config& config,
                                             absl::Duration timeout);

// Reads the file that the setting `sources` names, and the files that it names.
absl::StatusOr<std::vector<sources::Config>> ReadConfigs(
    const std::string& path);

// What to install in a source. MySQL's table needs no `schema`.
std::string InstallScript(sources::Dialect dialect, const std::string& schema);

}  // namespace postern::dialects
