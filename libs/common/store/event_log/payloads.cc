#include "libs/common/store/event_log/payloads.h"

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "libs/common/domain/events/filters.h"
#include "libs/common/domain/events/subscription.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/event_log/sql.h"

namespace postern::event_log {
namespace {

// Collects events until their payloads come to a few MiB, and then has them
// handled together.
class Chunker {
 public:
  using Handle = std::function<absl::Status(std::span<const EventId>)>;

  explicit Chunker(Handle handle) : handle_(std::move(handle)) {}

  absl::Status Add(const EventId& id, int payload_bytes) {
    ids_.push_back(id);
    bytes_ += payload_bytes;
    return bytes_ < kChunkBytes ? absl::OkStatus() : Flush();
  }

  absl::Status Flush() {
    bytes_ = 0;
    return ids_.empty() ? absl::OkStatus() : handle_(std::exchange(ids_, {}));
  }

 private:
  static constexpr int kChunkBytes = 4 << 20;

  const Handle handle_;
  std::vector<EventId> ids_;
  int bytes_ = 0;
};

void DropFiltered(std::string_view payload,
                  std::vector<const events::Subscription*>& matches) {
  std::vector<const events::PayloadFilters*> filters;
  filters.reserve(matches.size());
  for (const events::Subscription* match : matches)
    filters.push_back(&match->filters);
  const events::PayloadValues values(payload, filters);
  std::erase_if(matches, [&](const events::Subscription* match) {
    return values.FirstFailed(match->filters) != nullptr;
  });
}

absl::Status Blank(db::Transaction& tx, std::span<const EventId> ids) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::EventReadPayloads{.ids = ids}));
  sql::EventBlank::Events blanked;
  for (const auto& row : rows) {
    if (!row.redact.empty())
      blanked.Add(
          {.id = row.id, .payload = json::Redact(row.payload, row.redact)});
  }
  return tx.Execute(sql::EventBlank{.events = blanked});
}

}  // namespace

absl::Status ForEachPayload(
    db::Transaction& tx, std::span<const events::Summary* const> events,
    const std::function<absl::Status(const events::Summary&, const Payload&)>&
        visit) {
  std::map<EventId, const events::Summary*> by_id;
  Chunker chunks([&](std::span<const EventId> ids) {
    ASSIGN_OR_RETURN(const auto rows,
                     tx.Query(sql::EventReadPayloads{.ids = ids}));
    for (const auto& row : rows)
      RETURN_IF_ERROR(visit(*by_id.at(row.id), {row.payload, row.redact}));
    return absl::OkStatus();
  });
  for (const events::Summary* event : events) {
    by_id.emplace(event->id, event);
    RETURN_IF_ERROR(chunks.Add(event->id, event->payload_bytes));
  }
  return chunks.Flush();
}

absl::Status ApplyFilters(db::Transaction& tx,
                          std::span<events::Matched> events) {
  const auto has_filters = [](const events::Subscription* match) {
    return !match->filters.empty();
  };
  std::map<EventId, events::Matched*> tested;
  std::vector<const events::Summary*> wanted;
  for (events::Matched& event : events) {
    if (std::ranges::none_of(event.matches, has_filters)) continue;
    tested.emplace(event.id, &event);
    wanted.push_back(&event);
  }
  return ForEachPayload(
      tx, wanted, [&](const events::Summary& event, const Payload& payload) {
        DropFiltered(payload.text, tested.at(event.id)->matches);
        return absl::OkStatus();
      });
}

absl::Status BlankFinished(db::Transaction& tx, std::span<const EventId> ids) {
  if (ids.empty()) return absl::OkStatus();
  // When two transactions settle an event's last deliveries, the second to get
  // this lock sees the first one's work in its next statement.
  RETURN_IF_ERROR(tx.Execute(sql::EventLock{.ids = ids}));
  ASSIGN_OR_RETURN(const auto finished,
                   tx.Query(sql::EventFindFinished{.ids = ids}));
  Chunker chunks(
      [&](std::span<const EventId> chunk) { return Blank(tx, chunk); });
  for (const auto& event : finished)
    RETURN_IF_ERROR(chunks.Add(event.id, event.bytes));
  return chunks.Flush();
}

}  // namespace postern::event_log
