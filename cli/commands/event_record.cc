#include "cli/commands/event_record.h"

#include <array>
#include <string>

#include "libs/common/domain/events/event.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/json/message.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::cli {
namespace {

// Whether `value` is a JSON object or array inside a string, which is how
// EmitRequest's JSON form holds a payload.
bool IsQuotedDocument(std::string_view value) {
  if (!value.starts_with('"')) return false;
  const std::string text = json::Unquote(value);
  return Trim(text).find_first_of("{[") == 0 && json::Check(text).ok();
}

// Databases export ids as numbers.
std::string QuoteWholeNumber(std::string_view value) {
  const bool whole =
      value.find_first_not_of("-0123456789") == std::string_view::npos;
  return whole ? json::Quote(value) : std::string(value);
}

}  // namespace

// The payload is cut out first, so that it keeps its bytes.
absl::StatusOr<v1::EmitRequest> ParseEvent(std::string_view line) {
  const std::string_view payload =
      json::Find(line, std::array<std::string, 1>{"/payload"}).front();
  if (payload.empty())
    return Invalid(
        R"(payload: is required, as in {{"type": "a.b", "payload": {{}}}})");
  if (IsQuotedDocument(payload))
    return Invalid(
        "payload: is a string that holds JSON; write that JSON itself");
  v1::EmitRequest event;
  const std::string rest = std::string(line).replace(
      payload.data() - line.data(), payload.size(), "null");
  const std::array<std::string, 5> ids{"/tenant", "/idempotency_key",
                                       "/idempotencyKey", "/ordering_key",
                                       "/orderingKey"};
  RETURN_IF_ERROR(
      json::ReadMessage(json::Replace(rest, ids, QuoteWholeNumber), event));
  event.set_payload(std::string(payload));
  return event;
}

absl::Status CheckOffline(const v1::EmitRequest& request) {
  return events::CheckEvent(events::FromRequest(request, "default"));
}

}  // namespace postern::cli
