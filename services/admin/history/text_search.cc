#include "services/admin/history/text_search.h"

#include <absl/strings/ascii.h>

#include <set>

#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/event_log/payloads.h"

namespace postern::admin {
namespace {

constexpr int64_t kMostBytesSearched = 32 << 20;

}  // namespace

TextSearch::TextSearch(const std::string& text)
    : lower_(absl::AsciiStrToLower(text)), bytes_left_(kMostBytesSearched) {}

absl::StatusOr<std::optional<Position>> TextSearch::Keep(
    db::Transaction& tx, std::vector<event_log::StoredEvent>& events) {
  std::optional<Position> stopped_at;
  if (lower_.empty()) return stopped_at;
  std::vector<const events::Summary*> wanted;
  for (const event_log::StoredEvent& event : events) {
    wanted.push_back(&event);
    bytes_left_ -= event.payload_bytes;
    if (bytes_left_ > 0) continue;
    stopped_at = event.where();
    break;
  }
  std::set<EventId> found;
  RETURN_IF_ERROR(event_log::ForEachPayload(
      tx, wanted,
      [&](const events::Summary& event, const event_log::Payload& payload) {
        std::string shown = payload.redact.empty()
                                ? std::string(payload.text)
                                : json::Redact(payload.text, payload.redact);
        absl::AsciiStrToLower(&shown);
        if (shown.find(lower_) != std::string::npos) found.insert(event.id);
        return absl::OkStatus();
      }));
  std::erase_if(events, [&](const event_log::StoredEvent& event) {
    return !found.contains(event.id);
  });
  return stopped_at;
}

}  // namespace postern::admin
