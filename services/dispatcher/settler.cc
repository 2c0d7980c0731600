#include "services/dispatcher/settler.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "libs/common/domain/tenant.h"
#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/platform/status.h"

namespace postern::dispatcher {
namespace {

prometheus::Counter& Attempts(const char* outcome) {
  return metrics::Counter("postern_attempts_total",
                          "Outcomes that were recorded.",
                          {{"outcome", outcome}});
}

struct Meters {
  prometheus::Counter& delivered = Attempts("delivered");
  prometheus::Counter& failed = Attempts("failed");
  prometheus::Counter& refused = Attempts("refused");
  prometheus::Counter& returned = Attempts("returned");
  prometheus::Histogram& latency = metrics::Latency(
      "postern_delivery_latency_seconds",
      "From a delivery's creation or replay to its success, retries included.");
};

const Meters& TheMeters() {
  static const Meters kMeters;
  return kMeters;
}

// A lease that has ended, to be counted once that is committed.
struct Ended {
  Ending how;
  std::string environment;
  absl::Time time;
  absl::Duration age;
};

void Count(const Ended& ended, usage::TrafficCounter& traffic) {
  const Meters& meters = TheMeters();
  if (ended.how == Ending::kReturned) return meters.returned.Increment();
  if (ended.how != Ending::kDelivered) {
    (ended.how == Ending::kRefused ? meters.refused : meters.failed)
        .Increment();
    return traffic.CountFailure(ended.environment, ended.time);
  }
  meters.delivered.Increment();
  meters.latency.Observe(absl::ToDoubleSeconds(ended.age));
  traffic.CountSuccess(ended.environment, ended.time, ended.age);
}

}  // namespace

Settler::Settler(db::Database& db, const policy::Policy& defaults)
    : db_(db), defaults_(defaults) {
  TheMeters();
}

absl::StatusOr<Settler::Result> Settler::Settle(
    std::span<const EntryKey> keys,
    const std::function<bool(const policy::EndpointState&)>& may,
    const Apply& apply) {
  Result result{std::vector<bool>(keys.size())};
  std::vector<Ended> ended;
  RETURN_IF_ERROR(db_.Transact([&](db::Transaction& tx) {
    ASSIGN_OR_RETURN(queue::Writer writer,
                     queue::Writer::Open(tx, defaults_, keys));
    std::erase_if(writer.states(),
                  [&](const auto& item) { return !may(item.second); });
    std::vector<EntryKey> allowed(keys.begin(), keys.end());
    std::erase_if(allowed, [&](const EntryKey& key) {
      return !writer.states().contains(key.endpoint);
    });
    ASSIGN_OR_RETURN(std::vector<queue::Entry> entries, writer.Take(allowed));
    std::map<EntryKey, queue::Entry*> current;
    for (queue::Entry& entry : entries) current.emplace(entry, &entry);

    // They are applied in the order in which they finished, which is what
    // "consecutive failures" means.
    for (size_t i = 0; i < keys.size(); ++i) {
      const auto found = current.extract(keys[i]);
      if (found.empty()) continue;
      const absl::Duration age = tx.now() - found.mapped()->queued_at;
      const Ending how = apply(i, std::move(*found.mapped()), writer, tx.now());
      ended.push_back(
          {how, std::string(EnvironmentOf(writer.StateOf(keys[i]).tenant_key)),
           tx.now(), age});
      result.applied[i] = true;
    }
    RETURN_IF_ERROR(writer.Flush());
    result.more = std::ranges::any_of(writer.states(), [](const auto& item) {
      return item.second.RunAt() != absl::InfiniteFuture();
    });
    return absl::OkStatus();
  }));
  for (const Ended& one : ended) Count(one, traffic_);
  return result;
}

}  // namespace postern::dispatcher
