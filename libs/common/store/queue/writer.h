#pragma once

#include <absl/status/statusor.h>

#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "libs/common/domain/events/system_event.h"
#include "libs/common/domain/ids.h"
#include "libs/common/domain/policy/attempt.h"
#include "libs/common/domain/policy/endpoint_state.h"
#include "libs/common/domain/policy/health.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/deliveries/deliveries.h"
#include "libs/common/store/entry_key.h"
#include "libs/common/store/queue/entry.h"
#include "libs/common/store/queue/states.h"
#include "postern/v1/delivery.pb.h"

namespace postern::queue {

// Starts the counters of exhausted deliveries at zero, so that the first one
// shows as an increase.
void StartCounters();

// Changes the queue, within one transaction. Entries are taken out, and each is
// then put back or settled. Flush writes all of that in a few statements, along
// with what follows from it: history, endpoints' counts, the next delivery of
// each ordering group, redaction and system events.
class Writer {
 public:
  // `states` must be locked, and cover every entry that the writer is given.
  Writer(db::Transaction& tx, States states)
      : tx_(tx), states_(std::move(states)) {}

  // Locks the states of the endpoints of some keys, entries or positions.
  template <typename Items>
  static absl::StatusOr<Writer> Open(
      db::Transaction& tx, const policy::Policy& defaults, const Items& items,
      db::IfLocked if_locked = db::IfLocked::kWait) {
    std::vector<EndpointId> endpoints;
    endpoints.reserve(items.size());
    for (const auto& item : items) endpoints.push_back(item.endpoint);
    ASSIGN_OR_RETURN(States states,
                     LockStates(tx, defaults, endpoints, if_locked));
    return Writer(tx, std::move(states));
  }

  States& states() { return states_; }
  policy::EndpointState& StateOf(const EntryKey& key) {
    return states_.at(key.endpoint);
  }

  // Removes the entries that are still as their keys describe.
  absl::StatusOr<std::vector<Entry>> Take(std::span<const EntryKey> keys);

  // Adds an entry in any stage but leased. If it has expired or its endpoint is
  // deleted, it is exhausted instead.
  void Put(Entry entry, Stage stage);

  // Puts an entry that NewEntry has made.
  void Add(Entry entry);

  // Each of these four counts an attempt at an entry that was leased.
  void Deliver(Entry entry, policy::Attempt attempt);
  // Schedules a retry, if the entry has attempts left.
  void Fail(Entry entry, policy::Attempt attempt);
  // Fails it for good.
  void Reject(Entry entry, policy::Attempt attempt,
              v1::Delivery::ExhaustedReason reason = v1::Delivery::REJECTED);
  // This is for a lease that ran out. Nothing is known of the attempt, so
  // nothing is gained by waiting, and the entry is ready at once.
  void Rescue(Entry entry);

  void Exhaust(const Entry& entry, v1::Delivery::ExhaustedReason reason);
  // Takes the entries of `keys` and exhausts them.
  absl::Status ExhaustAll(std::span<const EntryKey> keys,
                          v1::Delivery::ExhaustedReason reason);

  // Logs and announces what an attempt at `entry` did to its endpoint's health.
  void Announce(const Entry& entry, policy::HealthChange change);

  // Writes the entries that have been put so far, so that they can be leased.
  absl::Status WriteEntries();

  // Call it once, last of all.
  absl::Status Flush();

 private:
  void RecordFailure(Entry& entry, policy::Attempt attempt);
  // Exhausts an entry that has no attempts left.
  bool ExhaustIfSpent(const Entry& entry);
  void Settle(const Entry& entry, policy::Attempt attempt,
              v1::Delivery::ExhaustedReason reason);

  void InsertEntries();
  absl::Status UnblockGroups();
  absl::Status CountExhausted();

  db::Transaction& tx_;
  States states_;
  std::vector<Entry> put_;
  std::vector<deliveries::Outcome> failed_;
  std::vector<deliveries::Outcome> settled_;
  // The ordering groups whose first entry may have changed, by endpoint.
  std::set<std::pair<EndpointId, std::string>> groups_;
  // The events that may now be blanked.
  std::vector<EventId> redacted_;
  std::vector<events::SystemEvent> announcements_;
};

}  // namespace postern::queue
