#include "services/admin/trials/schemas.h"

#include <absl/time/clock.h>

#include <string>
#include <vector>

#include "libs/common/domain/access/keys.h"
#include "libs/common/domain/events/event.h"
#include "libs/common/domain/events/types.h"
#include "libs/common/domain/scripts/schema.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/catalog/catalog.h"
#include "libs/common/store/event_log/payloads.h"
#include "services/admin/history/filter.h"
#include "services/admin/history/scan.h"
#include "services/admin/paging.h"

namespace postern::admin {
namespace {

// A page of a check ends after this many events, or this many of their bytes,
// or this long.
constexpr size_t kMostChecked = 1'000;
constexpr int64_t kEnoughCheckedBytes = 8 << 20;
constexpr absl::Duration kEnoughChecking = absl::Seconds(5);

// The schema that a request gives, or else its type's.
absl::StatusOr<std::string> SchemaFor(const Call& call, const auto& request) {
  RETURN_IF_ERROR(Annotate("type", events::CheckHostType(request.type())));
  if (!request.schema().empty()) {
    RETURN_IF_ERROR(
        Annotate("schema", access::Require(call.caller, v1::Key::OPERATE)));
    RETURN_IF_ERROR(scripts::CheckSchema(call.Sandbox(), request.schema()));
    return request.schema();
  }
  ASSIGN_OR_RETURN(const auto types, call.db.Transact([&](db::Transaction& tx) {
    return catalog::ListTypes(tx, {.environment = call.caller.environment(),
                                   .name = request.type(),
                                   .limit = 1});
  }));
  if (!types.empty() && !types[0].schema().empty()) return types[0].schema();
  return absl::NotFoundError("type: the catalogue has no schema for " +
                             request.type());
}

struct PastEvent {
  EventId id;
  std::string payload;
};

// Reads a page's events, and fills in all but what checking them tells.
absl::StatusOr<std::vector<PastEvent>> ReadPastEvents(
    db::Transaction& tx, const Call& call,
    const v1::CheckEventsRequest& request, v1::CheckEventsResponse& page) {
  ASSIGN_OR_RETURN(const Period period, Period::Of(request));
  ASSIGN_OR_RETURN(const auto after, ParsePosition(request.page_token()));
  ASSIGN_OR_RETURN(Filter filter, Filter::For(tx, call));
  filter.type = request.type();
  filter.Within(period);
  ASSIGN_OR_RETURN(
      const std::vector<Position> positions,
      WalkEvents(tx, filter, Order::kNewestFirst, after, kMostScanned));
  ASSIGN_OR_RETURN(const auto stored, MatchEvents(tx, filter, positions));
  if (positions.size() == kMostScanned)
    page.set_next_page_token(ToToken(positions.back()));

  std::vector<const events::Summary*> wanted;
  int64_t bytes = 0;
  for (const event_log::StoredEvent& event : stored) {
    // A schema of the caller's choice could find out a redacted value.
    if (event.blanked || event.redacted) {
      page.set_skipped_redacted(page.skipped_redacted() + 1);
      continue;
    }
    wanted.push_back(&event);
    bytes += event.payload_bytes;
    if (wanted.size() < kMostChecked && bytes < kEnoughCheckedBytes) continue;
    page.set_next_page_token(ToToken(event.where()));
    break;
  }
  std::vector<PastEvent> past;
  RETURN_IF_ERROR(event_log::ForEachPayload(
      tx, wanted,
      [&](const events::Summary& event, const event_log::Payload& payload) {
        past.push_back({event.id, std::string(payload.text)});
        return absl::OkStatus();
      }));
  return past;
}

}  // namespace

absl::StatusOr<v1::CheckPayloadResponse> CheckPayload(
    const Call& call, const v1::CheckPayloadRequest& request) {
  RETURN_IF_ERROR(events::CheckPayload(request.payload()));
  ASSIGN_OR_RETURN(const std::string schema, SchemaFor(call, request));
  v1::CheckPayloadResponse response;
  ASSIGN_OR_RETURN(
      *response.mutable_violation(),
      scripts::FindViolation(call.Sandbox(), schema, request.payload(), {}));
  return response;
}

absl::StatusOr<v1::CheckEventsResponse> CheckEvents(
    const Call& call, const v1::CheckEventsRequest& request) {
  ASSIGN_OR_RETURN(const std::string schema, SchemaFor(call, request));
  v1::CheckEventsResponse page;
  ASSIGN_OR_RETURN(const std::vector<PastEvent> past,
                   call.db.Transact([&](db::Transaction& tx) {
                     return ReadPastEvents(tx, call, request, page);
                   }));
  const absl::Time enough = absl::Now() + kEnoughChecking;
  for (const PastEvent& event : past) {
    ASSIGN_OR_RETURN(
        const std::string violation,
        scripts::FindViolation(call.Sandbox(), schema, event.payload, {}));
    page.set_checked(page.checked() + 1);
    if (!violation.empty()) {
      v1::CheckEventsResponse::Misfit& misfit = *page.add_misfits();
      misfit.set_event_id(event.id.ToString());
      misfit.set_violation(violation);
    }
    if (absl::Now() < enough) continue;
    page.set_next_page_token(ToToken(Position{event.id}));
    break;
  }
  return page;
}

}  // namespace postern::admin
