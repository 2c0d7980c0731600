#include "libs/common/store/queue/enqueue.h"

#include <cstdint>
#include <map>
#include <utility>

#include "libs/common/platform/status.h"
#include "libs/common/store/deliveries/deliveries.h"
#include "libs/common/store/queue/entry.h"
#include "libs/common/store/queue/writer.h"

namespace postern::queue {
namespace {

// Returns them by endpoint and then by sequence, which keeps their inserts on
// few index pages.
absl::StatusOr<std::vector<Entry>> NumberEntries(
    db::Transaction& tx, std::span<const events::Matched> events) {
  std::map<EndpointId, std::vector<Entry>> by_endpoint;
  for (const events::Matched& event : events) {
    for (const events::Subscription* match : event.matches)
      by_endpoint[match->endpoint].push_back(NewEntry(event, *match, tx.now()));
  }
  std::vector<Entry> entries;
  if (by_endpoint.empty()) return entries;

  std::map<EndpointId, int64_t> counts;
  for (const auto& [endpoint, group] : by_endpoint)
    counts.emplace(endpoint, group.size());
  ASSIGN_OR_RETURN(const auto firsts,
                   deliveries::AllocateSequences(tx, counts));
  for (auto& [endpoint, group] : by_endpoint) {
    for (int64_t sequence = firsts.at(endpoint); Entry& entry : group) {
      entry.sequence = sequence++;
      entries.push_back(std::move(entry));
    }
  }
  return entries;
}

}  // namespace

absl::Status Enqueue(db::Transaction& tx, const policy::Policy& defaults,
                     std::span<const events::Matched> events) {
  ASSIGN_OR_RETURN(std::vector<Entry> entries, NumberEntries(tx, events));
  if (entries.empty()) return absl::OkStatus();

  std::vector<deliveries::NewDelivery> history;
  history.reserve(entries.size());
  for (const Entry& entry : entries)
    history.push_back({{entry.event, entry.endpoint, entry.sequence},
                       entry.bare_payload,
                       entry.event_id_as_id});
  RETURN_IF_ERROR(deliveries::Insert(tx, history));

  ASSIGN_OR_RETURN(Writer writer, Writer::Open(tx, defaults, entries));
  for (Entry& entry : entries) writer.Add(std::move(entry));
  return writer.Flush();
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
