#include "libs/common/store/queue/enqueue.h"

#include <cstdint>
#include <map>
#include <set>
#include <utility>

#include "libs/common/platform/status.h"
#include "libs/common/store/deliveries/deliveries.h"
#include "libs/common/store/queue/entry.h"

namespace postern::queue {
namespace {

constexpr size_t kSmallBatch = 100;

}  // namespace

absl::StatusOr<Writer> Enqueue(db::Transaction& tx,
                               const policy::Policy& defaults,
                               std::span<const events::Matched> events) {
  // Going by endpoint and then by sequence keeps inserts on few index pages.
  std::map<EndpointId, std::vector<Entry>> by_endpoint;
  std::map<EndpointId, int64_t> counts;
  size_t total = 0;
  for (const events::Matched& event : events) {
    for (const events::Subscription* match : event.matches) {
      by_endpoint[match->endpoint].push_back(NewEntry(event, *match, tx.now()));
      ++counts[match->endpoint];
    }
    total += event.matches.size();
  }
  if (counts.empty()) return Writer(tx, {});

  const auto allocated = deliveries::AllocateSequences(tx, counts);
  const std::vector<EndpointId> endpoints = MatchedEndpoints(events);
  // A small batch saves a round trip by locking the states now. A large one
  // writes its history first, since leases and reports wait for those locks.
  States states;
  if (total <= kSmallBatch) {
    ASSIGN_OR_RETURN(states, LockStates(tx, defaults, endpoints));
  }
  ASSIGN_OR_RETURN(const auto firsts, allocated());
  std::vector<deliveries::NewDelivery> history;
  for (auto& [endpoint, entries] : by_endpoint) {
    for (int64_t sequence = firsts.at(endpoint); Entry& entry : entries) {
      entry.sequence = sequence++;
      history.push_back({{entry.event, entry.endpoint, entry.sequence},
                         entry.bare_payload,
                         entry.event_id_as_id});
    }
  }
  deliveries::Insert(tx, history);
  if (total > kSmallBatch) {
    ASSIGN_OR_RETURN(states, LockStates(tx, defaults, endpoints));
  }

  Writer writer(tx, std::move(states));
  for (auto& [endpoint, entries] : by_endpoint) {
    for (Entry& entry : entries) writer.Add(std::move(entry));
  }
  return writer;
}

std::vector<EndpointId> MatchedEndpoints(
    std::span<const events::Matched> events) {
  std::set<EndpointId> endpoints;
  for (const events::Matched& event : events) {
    for (const events::Subscription* match : event.matches)
      endpoints.insert(match->endpoint);
  }
  return {endpoints.begin(), endpoints.end()};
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
  ASSIGN_OR_RETURN(Writer writer, Enqueue(tx, defaults, matched));
  RETURN_IF_ERROR(writer.Flush());
  return ids;
}

}  // namespace postern::queue
