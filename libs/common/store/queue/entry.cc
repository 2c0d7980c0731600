#include "libs/common/store/queue/entry.h"

#include <fmt/format.h>

#include "libs/common/domain/events/types.h"

namespace postern::queue {

int64_t TenantHash(const std::string& tenant_key) {
  return static_cast<int64_t>(std::hash<std::string>()(tenant_key) >> 1 | 1);
}

Entry NewEntry(const events::Summary& event,
               const events::Subscription& subscription, absl::Time now) {
  Entry entry{.event = event.id,
              .payload_bytes = event.payload_bytes,
              .queued_at = now,
              .expires_at = event.expires_at,
              .bare_payload = subscription.bare_payload,
              .event_id_as_id = subscription.event_id_as_id,
              .redacted = event.redacted,
              .system_event = events::IsSystemType(event.type)};
  entry.endpoint = subscription.endpoint;
  entry.tenant_hash = TenantHash(event.tenant_key);
  if (subscription.ordered && !event.ordering_key.empty()) {
    entry.ordering_group = fmt::format("{}:{}{}", event.tenant_key.size(),
                                       event.tenant_key, event.ordering_key);
  }
  return entry;
}

}  // namespace postern::queue
