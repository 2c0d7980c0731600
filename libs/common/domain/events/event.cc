#include "libs/common/domain/events/event.h"

#include <algorithm>

#include "libs/common/domain/events/types.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::events {
namespace {

constexpr size_t kMaxKeyBytes = 255;
constexpr size_t kMaxRedactions = 32;
constexpr std::string_view kCallPrefix = "call:";
constexpr size_t kCallBytes = 16;
constexpr absl::Time kYear10000 = absl::FromUnixSeconds(253'402'300'800);

absl::Status CheckTime(std::string_view field, std::optional<absl::Time> time) {
  if (!time || (*time >= absl::UnixEpoch() && *time < kYear10000))
    return absl::OkStatus();
  return Invalid("{}: must be in the years 1970 to 9999", field);
}

absl::Status CheckSchedule(const Event& event) {
  if (event.deliver_at && !event.ordering_key.empty()) {
    return Invalid("ordering_key: cannot be combined with deliver_at");
  }
  RETURN_IF_ERROR(CheckTime("deliver_at", event.deliver_at));
  RETURN_IF_ERROR(CheckTime("expires_at", event.expires_at));
  if (event.deliver_at && event.expires_at &&
      *event.expires_at <= *event.deliver_at) {
    return Invalid("expires_at: must be after deliver_at");
  }
  return absl::OkStatus();
}

absl::Status CheckPayloadSize(std::string_view payload) {
  if (payload.size() <= kMaxPayloadBytes) return absl::OkStatus();
  return Invalid("payload: is larger than 1 MiB");
}

}  // namespace

Event FromRequest(const v1::EmitRequest& request,
                  const std::string& environment) {
  Event event{
      .environment = environment,
      .tenant = request.tenant(),
      .type = request.type(),
      .payload = request.payload(),
      .idempotency_key = request.idempotency_key(),
      .ordering_key = request.ordering_key(),
      .redact = {request.redact().begin(), request.redact().end()},
      .traceparent = request.traceparent(),
      .channels = {request.channels().begin(), request.channels().end()}};
  if (request.has_deliver_at())
    event.deliver_at = FromProto(request.deliver_at());
  if (request.has_expires_at())
    event.expires_at = FromProto(request.expires_at());
  return event;
}

std::string TraceContext(std::string_view header) {
  constexpr std::string_view kZeros =
      "00-00000000000000000000000000000000-0000000000000000-00";
  const auto fits = [](char c, char shape) {
    return shape == '-' ? c == '-'
                        : (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f');
  };
  header = Trim(header);
  const std::string_view known = header.substr(0, kZeros.size());
  if (!std::ranges::equal(known, kZeros, fits) || known.starts_with("ff") ||
      known.substr(3, 32) == kZeros.substr(3, 32) ||
      known.substr(36, 16) == kZeros.substr(36, 16))
    return "";
  const std::string_view rest = header.substr(known.size());
  if (known.starts_with("00")) return rest.empty() ? std::string(known) : "";
  if (!rest.empty() && !rest.starts_with('-')) return "";
  const bool sampled = (FromHex(known.substr(53))[0] & 1) != 0;
  return fmt::format("00{}0{:d}", known.substr(2, 51), sampled);
}

std::string KeyOfCall(std::string_view identity) {
  return std::string(kCallPrefix) + ToHex(identity.substr(0, kCallBytes));
}

bool IsKeyOfCall(std::string_view idempotency_key) {
  return idempotency_key.starts_with(kCallPrefix) &&
         idempotency_key.size() == kCallPrefix.size() + 2 * kCallBytes;
}

absl::Status CheckRedact(const std::vector<std::string>& pointers) {
  if (pointers.size() > kMaxRedactions)
    return Invalid("redact: has more than {} pointers", kMaxRedactions);
  for (const std::string& pointer : pointers) {
    RETURN_IF_ERROR(CheckText("redact", pointer, kMaxKeyBytes));
    RETURN_IF_ERROR(Annotate("redact", json::CheckPointer(pointer)));
  }
  return absl::OkStatus();
}

absl::Status CheckPayload(std::string_view payload) {
  RETURN_IF_ERROR(CheckPayloadSize(payload));
  return Annotate("payload", json::Check(payload));
}

absl::Status CheckEvent(const Event& event) {
  RETURN_IF_ERROR(Annotate("type", CheckHostType(event.type)));
  RETURN_IF_ERROR(CheckPayloadSize(event.payload));
  RETURN_IF_ERROR(CheckChannels(event.channels));
  RETURN_IF_ERROR(CheckText("tenant", event.tenant, kMaxTenantBytes));
  RETURN_IF_ERROR(
      CheckText("idempotency_key", event.idempotency_key, kMaxKeyBytes));
  RETURN_IF_ERROR(CheckText("ordering_key", event.ordering_key, kMaxKeyBytes));
  RETURN_IF_ERROR(CheckSchedule(event));
  RETURN_IF_ERROR(CheckEnvironment(event.environment));
  RETURN_IF_ERROR(CheckRedact(event.redact));
  return Annotate("payload", json::Check(event.payload));
}

}  // namespace postern::events
