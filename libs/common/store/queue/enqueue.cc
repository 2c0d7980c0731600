#include "libs/common/store/queue/enqueue.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "libs/common/platform/status.h"
#include "libs/common/store/deliveries/deliveries.h"
#include "libs/common/store/queue/entry.h"

namespace postern::queue {

absl::Status Enqueue(db::Transaction& tx, const policy::Policy& defaults,
                     std::span<const events::Matched> events) {
  Enqueuer enqueuer(tx, defaults, events);
  RETURN_IF_ERROR(enqueuer.AskToLock());
  ASSIGN_OR_RETURN(Writer writer, enqueuer.Finish());
  return writer.Flush();
}

Enqueuer::Enqueuer(db::Transaction& tx, const policy::Policy& defaults,
                   std::span<const events::Matched> events)
    : tx_(tx), defaults_(defaults) {
  std::map<EndpointId, std::vector<Entry>> by_endpoint;
  for (const events::Matched& event : events) {
    for (const events::Subscription* match : event.matches)
      by_endpoint[match->endpoint].push_back(NewEntry(event, *match, tx.now()));
  }
  std::map<EndpointId, int64_t> counts;
  for (auto& [endpoint, entries] : by_endpoint) {
    endpoints_.push_back(endpoint);
    counts.emplace(endpoint, entries.size());
    std::ranges::move(entries, std::back_inserter(entries_));
  }
  if (!counts.empty()) firsts_ = deliveries::AllocateSequences(tx, counts);
}

bool Enqueuer::small() const { return entries_.size() <= 100; }

absl::Status Enqueuer::AskToLock() {
  if (entries_.empty()) return absl::OkStatus();
  // It costs a round trip, but leases and reports wait for those locks.
  if (!small()) RETURN_IF_ERROR(WriteHistory());
  states_ = AskToLockStates(tx_, defaults_, endpoints_);
  return absl::OkStatus();
}

absl::StatusOr<Writer> Enqueuer::Finish() {
  if (entries_.empty()) return Writer(tx_, {});
  ASSIGN_OR_RETURN(States states, states_());
  if (small()) RETURN_IF_ERROR(WriteHistory());
  Writer writer(tx_, std::move(states));
  for (Entry& entry : entries_) writer.Add(std::move(entry));
  return writer;
}

absl::Status Enqueuer::WriteHistory() {
  ASSIGN_OR_RETURN(auto next, firsts_());
  std::vector<deliveries::NewDelivery> history;
  history.reserve(entries_.size());
  for (Entry& entry : entries_) {
    entry.sequence = next.at(entry.endpoint)++;
    history.push_back({{entry.event, entry.endpoint, entry.sequence},
                       entry.bare_payload,
                       entry.event_id_as_id});
  }
  deliveries::Insert(tx_, history);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<EventId>> EnqueueDirect(
    db::Transaction& tx, const policy::Policy& defaults,
    const events::Subscription& endpoint, std::string_view tenant_key,
    std::string_view type, std::span<const event_log::DirectEvent> direct) {
  ASSIGN_OR_RETURN(const std::vector<events::Summary> stored,
                   event_log::InsertDirect(tx, tenant_key, type, direct));
  std::vector<EventId> ids;
  std::vector<events::Matched> matched;
  for (const events::Summary& event : stored) {
    ids.push_back(event.id);
    matched.push_back({event, {&endpoint}});
  }
  RETURN_IF_ERROR(Enqueue(tx, defaults, matched));
  return ids;
}

}  // namespace postern::queue
