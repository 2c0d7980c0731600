#include "libs/common/store/event_log/insert.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "libs/common/domain/tenant.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/event_log/sql.h"

namespace postern::event_log {
namespace {

using Results = std::vector<absl::StatusOr<EventId>>;

// SQL has no ragged arrays, so each event's pointers travel as JSON.
std::string RedactAsJson(const events::Event& event) {
  if (event.redact.empty()) return "";
  const auto quote = [](std::string* out, const std::string& pointer) {
    *out += json::Quote(pointer);
  };
  return "[" + absl::StrJoin(event.redact, ",", quote) + "]";
}

// This is a statement of its own, so that it sees the events that committed
// while the insert waited.
absl::Status AnswerRepeats(db::Transaction& tx,
                           std::span<const events::Event> events,
                           std::span<const size_t> repeats, Results& results) {
  sql::EventFindRepeated::Events wanted;
  for (const size_t i : repeats) {
    const events::Event& event = events[i];
    wanted.Add({.environment = event.environment,
                .tenant = event.tenant,
                .idempotency_key = event.idempotency_key,
                .type = event.type,
                .payload = event.payload,
                .call = event.call});
  }
  ASSIGN_OR_RETURN(const auto firsts,
                   tx.Query(sql::EventFindRepeated{.events = wanted}));
  if (firsts.size() != repeats.size())
    return absl::AbortedError(
        "idempotency_key: its first event was deleted just now; try again");
  for (size_t i = 0; i < repeats.size(); ++i) {
    results[repeats[i]] = firsts[i].id;
    if (!firsts[i].same)
      results[repeats[i]] = absl::AlreadyExistsError(
          "idempotency_key: was used with another type or payload");
  }
  return absl::OkStatus();
}

absl::StatusOr<db::Rows<sql::EventInsert::Row>> Write(
    db::Transaction& tx, std::span<const events::Event> events, bool sent) {
  sql::EventInsert::Events batch;
  for (const events::Event& event : events) {
    batch.Add({.environment = event.environment,
               .tenant = event.tenant,
               .type = event.type,
               .payload = event.payload,
               .idempotency_key = event.idempotency_key,
               .ordering_key = event.ordering_key,
               .deliver_at = event.deliver_at.value_or(absl::InfiniteFuture()),
               .expires_at = event.expires_at.value_or(absl::InfiniteFuture()),
               .pointers = RedactAsJson(event),
               .traceparent = events::TraceContext(event.traceparent),
               .channels = absl::StrJoin(event.channels, ","),
               .call = event.call,
               .source = event.source,
               .id = event.id});
  }
  return tx.Query(sql::EventInsert{.events = batch, .sent = sent});
}

}  // namespace

absl::StatusOr<Results> Insert(db::Transaction& tx,
                               std::span<const events::Event> events) {
  ASSIGN_OR_RETURN(const auto rows, Write(tx, events, /*sent=*/true));
  Results results;
  std::vector<size_t> repeats;
  for (size_t i = 0; i < rows.size(); ++i) {
    results.emplace_back(rows[i].id);
    if (rows[i].refused) {
      results[i] = Invalid(
          "type: {} is not in the catalogue, and this environment refuses "
          "unknown types",
          events[i].type);
    } else if (!rows[i].fresh) {
      repeats.push_back(i);
    }
  }
  if (!repeats.empty())
    RETURN_IF_ERROR(AnswerRepeats(tx, events, repeats, results));
  return results;
}

absl::Status InsertRefused(db::Transaction& tx,
                           std::span<const events::Event> events) {
  return Write(tx, events, /*sent=*/false).status();
}

absl::StatusOr<std::map<EventId, bool>> FindTaken(
    db::Transaction& tx, std::span<const events::Event> events) {
  sql::EventFindTaken::Events batch;
  for (const events::Event& event : events) {
    batch.Add({.id = event.id,
               .source = event.source,
               .environment = event.environment,
               .tenant = event.tenant,
               .type = event.type,
               .payload = event.payload});
  }
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::EventFindTaken{.events = batch}));
  std::map<EventId, bool> taken;
  for (const auto& [id, same] : rows) taken[id] = same;
  return taken;
}

absl::Status Announce(db::Transaction& tx,
                      std::span<const events::SystemEvent> announced) {
  if (announced.empty()) return absl::OkStatus();
  std::vector<events::Event> events;
  for (const events::SystemEvent& event : announced)
    events.push_back({.environment = event.environment,
                      .type = event.type,
                      .payload = event.payload});
  return Insert(tx, events).status();
}

absl::StatusOr<std::vector<events::Summary>> InsertDirect(
    db::Transaction& tx, std::string_view tenant_key, std::string_view type,
    std::span<const DirectEvent> direct) {
  const std::string_view environment = EnvironmentOf(tenant_key);
  const std::string_view tenant = TenantOf(tenant_key);
  sql::EventInsertDirect::Events batch;
  for (const DirectEvent& event : direct)
    batch.Add({.payload = event.payload,
               .ordering_key = event.ordering_key,
               .example_of = event.example_of});
  ASSIGN_OR_RETURN(
      const std::vector<EventId> ids,
      tx.QueryColumn(sql::EventInsertDirect{.environment = environment,
                                            .events = batch,
                                            .tenant = tenant,
                                            .type = type}));

  std::vector<events::Summary> stored;
  for (const DirectEvent& event : direct) {
    stored.push_back(
        {.id = ids[stored.size()],
         .tenant_key = TenantKey(environment, tenant),
         .ordering_key = event.ordering_key,
         .type = std::string(type),
         .payload_bytes = std::max(event.sent_bytes,
                                   static_cast<int>(event.payload.size()))});
  }
  return stored;
}

}  // namespace postern::event_log
