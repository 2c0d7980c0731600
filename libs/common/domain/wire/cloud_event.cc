#include "libs/common/domain/wire/cloud_event.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <utility>

#include "libs/common/platform/json/json.h"

namespace postern::wire {
namespace {

// The sequence is text, since an attribute's integer has only 32 bits.
std::vector<std::pair<std::string_view, std::string>> AttributesOf(
    const Webhook& webhook, std::string_view environment) {
  const std::string event_id = webhook.id.event.ToString();
  return {
      {"specversion", "1.0"},
      {"id", webhook.event_id_as_id ? event_id : webhook.id.ToString()},
      {"source", fmt::format("/postern/{}", environment)},
      {"type", std::string(webhook.type)},
      {"time", absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", webhook.id.event.time(),
                                absl::UTCTimeZone())},
      {"tenant", std::string(webhook.tenant)},
      {"eventid", event_id},
      {"sequence", std::to_string(webhook.sequence)}};
}

}  // namespace

std::string StructuredCloudEvent(const Webhook& webhook,
                                 std::string_view environment) {
  json::Object event;
  for (const auto& [name, value] : AttributesOf(webhook, environment))
    event.Text(name, value);
  return event.Text("datacontenttype", kJsonType)
      .Json("data", webhook.payload)
      .Close();
}

std::vector<std::string> CloudEventHeaders(const Webhook& webhook,
                                           std::string_view environment) {
  std::vector<std::string> headers;
  for (const auto& [name, value] : AttributesOf(webhook, environment)) {
    if (value.empty()) continue;
    headers.push_back(fmt::format(
        "ce-{}: {}", name,
        absl::StrReplaceAll(PercentEncode(value), {{"\"", "%22"}})));
  }
  return headers;
}

}  // namespace postern::wire
