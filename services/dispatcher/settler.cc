#include "services/dispatcher/settler.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "libs/common/domain/tenant.h"
#include "libs/common/platform/db/locking.h"
#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/queue/isolation.h"
#include "services/dispatcher/handover.h"

namespace postern::dispatcher {
namespace {

// PostgreSQL takes locks of its own, as when it lengthens a table.
constexpr absl::Duration kShortestLockWait = absl::Milliseconds(20);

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
  size_t key;
  Ending how;
  std::string environment;
  absl::Time time;
  absl::Duration age;
};

void Count(const Ended& ended, usage::TrafficCounter& traffic) {
  const Meters& meters = TheMeters();
  if (ended.how == Ending::kCancelled) return;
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

std::vector<EndpointId> WithBacklog(const queue::States& states) {
  std::vector<EndpointId> endpoints;
  for (const auto& [id, state] : states) {
    if (state.owed > state.in_flight) endpoints.push_back(id);
  }
  return endpoints;
}

}  // namespace

Settler::Settler(db::Database& db, const policy::Policy& defaults,
                 WaitingSenders& senders)
    : db_(db), defaults_(defaults), senders_(senders) {
  TheMeters();
  queue::StartCounters();
}

struct Settler::Call {
  std::span<const EntryKey> keys;
  const May& may;
  const Apply& apply;
  std::optional<absl::Duration> lock_wait;
  bool may_lease = false;
};

absl::StatusOr<Settler::Result> Settler::Settle(std::span<const EntryKey> keys,
                                                const May& may,
                                                const Apply& apply) {
  Result result{std::vector<bool>(keys.size())};
  RETURN_IF_ERROR(
      SettlePart({keys, may, apply}, keys, db::IfLocked::kWait, result)
          .status());
  return result;
}

absl::StatusOr<Settler::Result> Settler::SettleOrDefer(
    std::span<const EntryKey> keys, const May& may, const Apply& apply,
    absl::Duration lock_wait) {
  Result result{std::vector<bool>(keys.size())};
  // Only the first try takes on a lease too, since that could be what fails.
  // The later ones single out what is at fault, and wait for nothing.
  Call call{keys, may, apply, std::max(lock_wait, kShortestLockWait), true};
  const auto work = [&](std::span<const EntryKey> part,
                        db::IfLocked if_locked) {
    auto passed_over = SettlePart(call, part, if_locked, result);
    call.lock_wait = db::kNoWait;
    call.may_lease = false;
    return passed_over;
  };
  const db::IfLocked first_try =
      lock_wait > db::kNoWait ? db::IfLocked::kWait : db::IfLocked::kSkip;
  ASSIGN_OR_RETURN(queue::Leftovers left,
                   queue::WorkAroundFaults(keys, first_try, work));
  if (!left.refusal.ok())
    spdlog::error("outcomes could not be recorded: {}", Message(left.refusal));
  result.deferred = std::move(left.endpoints);
  return result;
}

absl::StatusOr<std::set<EndpointId>> Settler::SettlePart(
    const Call& call, std::span<const EntryKey> part, db::IfLocked if_locked,
    Result& result) {
  std::set<EndpointId> passed_over;
  std::vector<Ended> ended;
  Handover handover(senders_, call.may_lease);
  const auto settle = [&](db::Transaction& tx) {
    ASSIGN_OR_RETURN(queue::Writer writer,
                     queue::Writer::Open(tx, defaults_, part, if_locked));
    if (if_locked == db::IfLocked::kSkip)
      passed_over = queue::PassedOver(part, writer.states());
    std::erase_if(writer.states(),
                  [&](const auto& item) { return !call.may(item.second); });
    std::vector<EntryKey> allowed(part.begin(), part.end());
    std::erase_if(allowed, [&](const EntryKey& key) {
      return !writer.states().contains(key.endpoint);
    });
    handover.Expect(tx, WithBacklog(writer.states()));
    ASSIGN_OR_RETURN(std::vector<queue::Entry> entries, writer.Take(allowed));
    std::map<EntryKey, queue::Entry*> current;
    for (queue::Entry& entry : entries) current.emplace(entry, &entry);

    // They are applied in the order in which they finished, which is what
    // "consecutive failures" means.
    for (size_t i = 0; i < call.keys.size(); ++i) {
      const auto found = current.extract(call.keys[i]);
      if (found.empty()) continue;
      queue::Entry& entry = *found.mapped();
      const std::string environment(
          EnvironmentOf(writer.StateOf(entry).tenant_key));
      const absl::Duration age = tx.now() - entry.queued_at;
      const Ending how = call.apply(i, std::move(entry), writer, tx.now());
      ended.push_back({i, how, environment, tx.now(), age});
    }
    return handover.Flush(tx, writer);
  };
  RETURN_IF_ERROR(db_.Transact(settle, {.lock_timeout = call.lock_wait}));
  handover.OnCommitted();

  for (const Ended& one : ended) {
    result.applied[one.key] = true;
    Count(one, traffic_);
  }
  return passed_over;
}

}  // namespace postern::dispatcher
