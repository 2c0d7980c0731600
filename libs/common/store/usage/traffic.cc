#include "libs/common/store/usage/traffic.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/usage/sql.h"

namespace postern::usage {
namespace {

constexpr int kFailureBand = -1;
constexpr double kBandsPerOctave = 4;
constexpr int kMostPoints = 120;
constexpr absl::Duration kLongestWindow = absl::Hours(24 * 7);

absl::Time StartOf(absl::Time time, absl::Duration step) {
  const int64_t seconds = absl::ToUnixSeconds(time);
  return absl::FromUnixSeconds(seconds - seconds % absl::ToInt64Seconds(step));
}

// The middle of the band that holds this share of `total` successes.
absl::Duration Quantile(const std::map<int, int64_t>& bands, int64_t total,
                        double share) {
  double left = share * static_cast<double>(total);
  const auto band = std::ranges::find_if(bands, [&](const auto& item) {
    return (left -= static_cast<double>(item.second)) <= 0;
  });
  return absl::Milliseconds(std::exp2((band->first - 0.5) / kBandsPerOctave));
}

void Summarize(std::map<int, int64_t> bands, v1::Traffic::Point& point) {
  point.set_failed(bands[kFailureBand]);
  bands.erase(kFailureBand);
  if (bands.empty()) return;
  int64_t total = 0;
  for (const auto& [band, attempts] : bands) total += attempts;
  point.set_delivered(total);
  point.set_allocated_latency_p50(NewDuration(Quantile(bands, total, 0.5)));
  point.set_allocated_latency_p99(NewDuration(Quantile(bands, total, 0.99)));
}

}  // namespace

void TrafficCounter::CountSuccess(std::string_view environment, absl::Time now,
                                  absl::Duration latency) {
  const double octaves =
      std::log2(std::max(absl::ToDoubleMilliseconds(latency), 1.0));
  Count(environment, now,
        static_cast<int>(std::ceil(octaves * kBandsPerOctave)));
}

void TrafficCounter::CountFailure(std::string_view environment,
                                  absl::Time now) {
  Count(environment, now, kFailureBand);
}

void TrafficCounter::Count(std::string_view environment, absl::Time now,
                           int band) {
  const absl::Time minute = StartOf(now, absl::Minutes(1));
  const std::lock_guard lock(mutex_);
  ++counts_[{minute, std::string(environment), band}];
}

absl::Status TrafficCounter::Flush(db::Database& db) {
  std::unique_lock lock(mutex_);
  const Counts counts = std::exchange(counts_, {});
  lock.unlock();
  if (counts.empty()) return absl::OkStatus();
  sql::TrafficCount::Counts batch;
  for (const auto& [key, attempts] : counts) {
    const auto& [minute, environment, band] = key;
    batch.Add({.minute = minute,
               .environment = environment,
               .band = band,
               .attempts = attempts});
  }
  absl::Status status = db.Execute(sql::TrafficCount{.counts = batch});
  if (status.ok()) return status;
  lock.lock();
  for (const auto& [key, attempts] : counts) counts_[key] += attempts;
  return status;
}

absl::StatusOr<v1::Traffic> ReadTraffic(db::Database& db,
                                        std::string_view environment,
                                        const v1::GetTrafficRequest& request) {
  const absl::Duration window =
      request.has_window() ? FromProto(request.window()) : absl::Hours(1);
  if (window <= absl::ZeroDuration() || window > kLongestWindow)
    return Invalid("window: must be positive, and 7 days at most");
  const absl::Duration step = std::max(
      absl::Minutes(1), absl::Ceil(window / kMostPoints, absl::Minutes(1)));
  std::vector<std::map<int, int64_t>> steps(absl::Ceil(window, step) / step);

  return db.Transact([&](db::Transaction& tx) -> absl::StatusOr<v1::Traffic> {
    const absl::Time end = StartOf(tx.now(), step) + step;
    absl::Time time = end - step * std::ssize(steps);
    ASSIGN_OR_RETURN(const auto rows,
                     tx.Query(sql::TrafficRead{.environment = environment,
                                               .since = time,
                                               .step = step,
                                               .until = end}));
    for (const auto& row : rows)
      steps.at((row.time - time) / step)[row.band] = row.attempts;
    v1::Traffic traffic;
    traffic.set_allocated_step(NewDuration(step));
    for (std::map<int, int64_t>& bands : steps) {
      v1::Traffic::Point& point = *traffic.add_points();
      point.set_allocated_time(NewTimestamp(std::exchange(time, time + step)));
      Summarize(std::move(bands), point);
    }
    return traffic;
  });
}

absl::StatusOr<Pruned> PruneTraffic(db::Transaction& tx, const Chunk& chunk) {
  return PruneByNumber<sql::TrafficPrune>(tx, chunk);
}

}  // namespace postern::usage
