#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/prune.h"
#include "postern/v1/usage.pb.h"

// The counts behind the console's charts. Latencies are counted in bands a
// quarter of an octave wide: band n ends at 2^(n/4) milliseconds.

namespace postern::usage {

// Adds attempts up in memory, so that they cost their transactions nothing.
// Thread-safe.
class TrafficCounter {
 public:
  void CountSuccess(std::string_view environment, absl::Time now,
                    absl::Duration latency);
  void CountFailure(std::string_view environment, absl::Time now);

  // Writes what has been counted. If that fails, the next call tries again.
  absl::Status Flush(db::Database& db);

 private:
  using Counts =
      std::map<std::tuple<absl::Time, std::string, int64_t>, int64_t>;

  void Count(std::string_view environment, absl::Time now, int band);

  std::mutex mutex_;
  Counts counts_;
};

absl::StatusOr<v1::Traffic> ReadTraffic(db::Database& db,
                                        std::string_view environment,
                                        const v1::GetTrafficRequest& request);

absl::StatusOr<Pruned> PruneTraffic(db::Transaction& tx, const Chunk& chunk);

}  // namespace postern::usage
