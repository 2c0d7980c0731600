#include "libs/common/store/event_log/search.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "libs/common/domain/events/types.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/event_log/sql.h"

namespace postern::event_log {
namespace {

constexpr std::array<std::string_view, 4> kIndexNames{"all", "tenant",
                                                      "unrelayed", "dead"};

Position PositionOf(const auto& row) { return {row.id}; }

StoredEvent ToEvent(const sql::EventRead::Row& row) {
  StoredEvent event{
      {.id = row.id,
       .tenant_key = std::string(row.tenant_key),
       .ordering_key = std::string(row.ordering_key),
       .type = std::string(row.type),
       .expires_at = row.expires_at.value_or(absl::InfiniteFuture()),
       .payload_bytes = row.payload_bytes,
       .redacted = row.redacted,
       .channels = row.channels}};
  v1::Event::State_Parse(std::string(row.state), &event.state);
  event.deliver_at = row.deliver_at.value_or(absl::InfinitePast());
  event.blanked = row.blanked;
  event.recalled = row.recalled;
  event.tested_kind = row.tested_kind;
  event.tested_internal = row.tested_internal;
  event.example_of = row.example_of;
  return event;
}

}  // namespace

absl::StatusOr<std::vector<Position>> WalkNewestFirst(
    db::Transaction& tx, const Range& range, Index index,
    const std::optional<Position>& after, int limit) {
  ASSIGN_OR_RETURN(
      const auto rows,
      tx.Query(sql::EventWalkNewest{
          .beyond = after ? std::min(after->event, range.beyond) : range.beyond,
          .environment = range.environment,
          .limit = limit,
          .lowest = range.lowest,
          .source = kIndexNames.at(static_cast<size_t>(index)),
          .tenant = range.tenant}));
  return rows.Map(PositionOf<sql::EventWalkNewest::Row>);
}

absl::StatusOr<std::vector<Position>> WalkOldestFirst(
    db::Transaction& tx, const Range& range,
    const std::optional<Position>& after, int limit) {
  ASSIGN_OR_RETURN(
      const auto rows,
      tx.Query(sql::EventWalkOldest{.after = after ? after->event : EventId(),
                                    .beyond = range.beyond,
                                    .environment = range.environment,
                                    .limit = limit,
                                    .lowest = range.lowest,
                                    .tenant = range.tenant}));
  return rows.Map(PositionOf<sql::EventWalkOldest::Row>);
}

absl::StatusOr<std::optional<EventId>> FindByKey(
    db::Transaction& tx, const Range& range, std::string_view idempotency_key) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::EventFindByKey{
                                        .environment = range.environment,
                                        .idempotency_key = idempotency_key,
                                        .tenant = range.tenant}));
  if (rows.empty()) return std::nullopt;
  return rows[0].id;
}

absl::StatusOr<std::vector<StoredEvent>> Read(
    db::Transaction& tx, std::span<const Position> positions) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::EventRead{
                                        .ids = {positions, &Position::event},
                                        .test_type = events::kTestEventType}));
  return rows.Map(ToEvent);
}

absl::StatusOr<std::optional<v1::Event>> Show(db::Transaction& tx,
                                              const StoredEvent& stored,
                                              bool with_payload) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::EventReadContent{
                       .id = stored.id, .with_payload = with_payload}));
  if (rows.empty()) return std::nullopt;
  const auto& content = rows[0];

  v1::Event event;
  event.set_id(stored.id.ToString());
  event.set_type(stored.type);
  event.set_tenant(std::string(TenantOf(stored.tenant_key)));
  event.set_state(stored.state);
  event.set_allocated_created_at(NewTimestamp(stored.id.time()));
  event.set_allocated_deliver_at(NewTimestamp(stored.deliver_at));
  event.set_allocated_expires_at(NewTimestamp(stored.expires_at));
  event.set_ordering_key(stored.ordering_key);
  event.mutable_channels()->Add(stored.channels.begin(), stored.channels.end());
  event.set_example_of(stored.example_of);
  event.set_blanked(stored.blanked);
  event.set_idempotency_key(std::string(content.idempotency_key));
  event.set_traceparent(std::string(content.traceparent));
  event.set_source(std::string(content.source));
  event.set_schema_violation(std::string(content.schema_violation));
  event.mutable_redact()->Add(content.redact.begin(), content.redact.end());
  event.set_payload(content.redact.empty() || !with_payload
                        ? std::string(content.payload)
                        : json::Redact(content.payload, content.redact));
  return event;
}

}  // namespace postern::event_log
