#include "libs/common/domain/kinds/audit_stream/formats.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "libs/common/domain/guard/address.h"
#include "libs/common/domain/kinds/audit_stream/cef.h"
#include "libs/common/domain/kinds/audit_stream/notices.h"
#include "libs/common/domain/wire/request.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/proto_time.h"

namespace postern::kinds::audit_stream {
namespace {

using json::Object;

std::string TimeText(const google::protobuf::Timestamp& time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", FromProto(time),
                          absl::UTCTimeZone());
}

std::string SecondsJson(absl::Time time) {
  const int64_t millis = absl::ToUnixMillis(time);
  return fmt::format("{}.{:03}", millis / 1000, millis % 1000);
}

std::string SequenceJson(const v1::AuditEntry& entry) {
  return entry.sequence() == 0 ? "" : std::to_string(entry.sequence());
}

std::string ErasedJson(const v1::AuditEntry& entry) {
  if (entry.erased().empty()) return "";
  return fmt::format(R"(["{}"])", absl::StrJoin(entry.erased(), R"(",")"));
}

// Protobuf's JSON will not do, because a SIEM wants `sequence` as a number and
// `context` as JSON.
std::string EntryJson(const v1::AuditEntry& entry) {
  return Object()
      .Json("sequence", SequenceJson(entry))
      .Text("environment", entry.environment())
      .Text("scope", entry.scope())
      .Text("hash", entry.hash())
      .Text("previous_hash", entry.previous_hash())
      .Text("recorded_at", TimeText(entry.recorded_at()))
      .Text("occurred_at", TimeText(entry.occurred_at()))
      .Text("recorded_by", entry.recorded_by())
      .Text("idempotency_key", entry.idempotency_key())
      .Text("actor", entry.actor())
      .Text("action", entry.action())
      .Text("target", entry.target())
      .Text("actor_label", entry.actor_label())
      .Text("target_label", entry.target_label())
      .Text("ip", entry.ip())
      .Json("context", entry.context())
      .Json("erased", ErasedJson(entry))
      .Close();
}

std::string JsonBatch(std::span<const v1::AuditEntry> entries) {
  const auto write = [](std::string* out, const v1::AuditEntry& entry) {
    *out += EntryJson(entry);
  };
  return fmt::format(R"({{"entries":[{}]}})",
                     absl::StrJoin(entries, ",", write));
}

std::string Unchanged(std::string_view payload, absl::Time /*now*/) {
  return std::string(payload);
}

std::string HecEvent(std::string_view event, absl::Time time) {
  return Object()
      .Json("time", SecondsJson(time))
      .Text("source", "postern")
      .Text("sourcetype", "postern:audit")
      .Json("event", event)
      .Close();
}

// Splunk's collector takes a batch as one event after another.
std::string HecBatch(std::span<const v1::AuditEntry> entries) {
  return absl::StrJoin(
      entries, "\n", [](std::string* out, const v1::AuditEntry& entry) {
        *out += HecEvent(EntryJson(entry), FromProto(entry.occurred_at()));
      });
}

// Elasticsearch refuses a document whose field has the wrong type. So the
// context is text, and `source.ip` is set only if `ip` is an address.
std::string EcsLine(const v1::AuditEntry& entry) {
  const bool is_address = guard::Address::Parse(entry.ip()).has_value();
  return Object()
      .Text("@timestamp", TimeText(entry.occurred_at()))
      .Json("ecs", R"({"version":"8.11.0"})")
      .Text("message", entry.action())
      .Json("event", Object()
                         .Text("kind", "event")
                         .Text("module", "postern")
                         .Text("dataset", "postern.audit")
                         .Text("action", entry.action())
                         .Text("created", TimeText(entry.recorded_at()))
                         .Json("sequence", SequenceJson(entry))
                         .Text("hash", entry.hash())
                         .Close())
      .Json("service",
            Object().Text("environment", entry.environment()).Close())
      .Json("user", Object()
                        .Text("id", entry.actor())
                        .Text("name", entry.actor_label())
                        .Close())
      .Json("source", Object()
                          .Text("address", entry.ip())
                          .Text("ip", is_address ? entry.ip() : "")
                          .Close())
      .Json("postern", Object()
                           .Text("scope", entry.scope())
                           .Text("previous_hash", entry.previous_hash())
                           .Text("recorded_by", entry.recorded_by())
                           .Text("idempotency_key", entry.idempotency_key())
                           .Text("target", entry.target())
                           .Text("target_label", entry.target_label())
                           .Text("context", entry.context())
                           .Json("erased", ErasedJson(entry))
                           .Close())
      .Close();
}

// GELF's additional fields begin with an underscore, and are text or numbers.
std::string GelfLine(const v1::AuditEntry& entry) {
  return Object()
      .Text("version", "1.1")
      .Text("host", "postern")
      .Text("short_message", entry.action())
      .Json("timestamp", SecondsJson(FromProto(entry.occurred_at())))
      .Json("level", "6")  // Informational, as in syslog.
      .Json("_sequence", SequenceJson(entry))
      .Text("_environment", entry.environment())
      .Text("_scope", entry.scope())
      .Text("_hash", entry.hash())
      .Text("_previous_hash", entry.previous_hash())
      .Text("_recorded_at", TimeText(entry.recorded_at()))
      .Text("_recorded_by", entry.recorded_by())
      .Text("_idempotency_key", entry.idempotency_key())
      .Text("_actor", entry.actor())
      .Text("_action", entry.action())
      .Text("_target", entry.target())
      .Text("_actor_label", entry.actor_label())
      .Text("_target_label", entry.target_label())
      .Text("_ip", entry.ip())
      .Text("_context", entry.context())
      .Text("_erased", absl::StrJoin(entry.erased(), ","))
      .Close();
}

template <std::string (*kLine)(const v1::AuditEntry&)>
std::string Lines(std::span<const v1::AuditEntry> entries) {
  std::string body;
  for (const v1::AuditEntry& entry : entries) body += kLine(entry) + "\n";
  return body;
}

constexpr auto kFormats = std::to_array<Format>({
    {v1::Endpoint::JSON, false, wire::kJsonType, JsonBatch, Unchanged},
    {v1::Endpoint::SPLUNK_HEC, true, wire::kJsonType, HecBatch, HecEvent},
    {v1::Endpoint::ECS, true, "application/x-ndjson", Lines<EcsLine>},
    {v1::Endpoint::GELF, true, wire::kJsonType, Lines<GelfLine>},
    {v1::Endpoint::CEF, true, "text/plain; charset=utf-8", Lines<CefLine>},
});

// Where the JSON formats have an action and its context. A checkpoint goes in
// a request of its own. None of these lies inside a context.
constexpr auto kActionAndContext = std::to_array<std::array<const char*, 2>>({
    {"/data/entries/0/action", "/data/entries/0/context"},
    {"/entries/0/action", "/entries/0/context"},
    {"/action", "/context"},
    {"/_action", "/_context"},
    {"/event/action", "/event/context"},
    {"/event/action", "/postern/context"},
});

}  // namespace

const Format* FindFormat(v1::Endpoint::AuditFormat number) {
  const auto* format = std::ranges::find(kFormats, number, &Format::number);
  return format == kFormats.end() ? nullptr : format;
}

std::optional<std::string> CheckpointIn(std::string_view line) {
  if (!line.starts_with('{')) return CheckpointInCef(line);
  if (!json::Check(line).ok()) return std::nullopt;
  for (const auto& [action, context] : kActionAndContext) {
    const auto found =
        json::Find(line, std::array<std::string, 2>{action, context});
    if (found[0] != json::Quote(kCheckpointAction) || found[1].empty())
      continue;
    return found[1].starts_with('"') ? json::Unquote(found[1])
                                     : std::string(found[1]);
  }
  // Each line of a stream has one of these, and a checkpoint itself has none.
  const auto marks = json::Find(
      line, std::array<std::string, 5>{"/data", "/entries", "/action",
                                       "/_action", "/event"});
  if (std::ranges::all_of(marks, &std::string_view::empty)) return std::nullopt;
  return "";
}

}  // namespace postern::kinds::audit_stream
