#include "libs/common/domain/kinds/audit_stream/formats.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "libs/common/platform/json/json.h"
#include "libs/common/platform/proto_time.h"

namespace postern::kinds::audit_stream {
namespace {

std::string TimeText(const google::protobuf::Timestamp& time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", FromProto(time),
                          absl::UTCTimeZone());
}

// Protobuf's JSON will not do, because a SIEM wants `sequence` as a number and
// `context` as JSON.
std::string EntryJson(const v1::AuditEntry& entry) {
  std::string object = fmt::format(R"({{"sequence":{})", entry.sequence());
  const auto add = [&](std::string_view name, std::string_view text) {
    if (!text.empty())
      object += fmt::format(R"(,"{}":{})", name, json::Quote(text));
  };
  add("environment", entry.environment());
  add("scope", entry.scope());
  add("hash", entry.hash());
  add("previous_hash", entry.previous_hash());
  add("recorded_at", TimeText(entry.recorded_at()));
  add("occurred_at", TimeText(entry.occurred_at()));
  add("recorded_by", entry.recorded_by());
  add("idempotency_key", entry.idempotency_key());
  add("actor", entry.actor());
  add("action", entry.action());
  add("target", entry.target());
  add("actor_label", entry.actor_label());
  add("target_label", entry.target_label());
  add("ip", entry.ip());
  if (!entry.context().empty()) object += R"(,"context":)" + entry.context();
  if (!entry.erased().empty())
    object += fmt::format(R"(,"erased":["{}"])",
                          absl::StrJoin(entry.erased(), R"(",")"));
  return object + "}";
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
  const int64_t millis = absl::ToUnixMillis(time);
  return fmt::format(
      R"({{"time":{}.{:03},"source":"postern","sourcetype":"postern:audit","event":{}}})",
      millis / 1000, millis % 1000, event);
}

// Splunk's collector takes a batch as one event after another.
std::string HecBatch(std::span<const v1::AuditEntry> entries) {
  return absl::StrJoin(
      entries, "\n", [](std::string* out, const v1::AuditEntry& entry) {
        *out += HecEvent(EntryJson(entry), FromProto(entry.occurred_at()));
      });
}

constexpr auto kFormats = std::to_array<Format>({
    {v1::Endpoint::JSON, false, JsonBatch, Unchanged},
    {v1::Endpoint::SPLUNK_HEC, true, HecBatch, HecEvent},
});

}  // namespace

const Format* FindFormat(v1::Endpoint::AuditFormat number) {
  const auto* format = std::ranges::find(kFormats, number, &Format::number);
  return format == kFormats.end() ? nullptr : format;
}

}  // namespace postern::kinds::audit_stream
