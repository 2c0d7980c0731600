#include "libs/common/domain/events/event.h"

#include <algorithm>

#include "libs/common/domain/events/types.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/json/json.h"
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

absl::Status CheckTraceparent(std::string_view traceparent) {
  constexpr std::string_view kShape =
      "00-00000000000000000000000000000000-0000000000000000-00";
  const auto fits = [](char c, char shape) {
    return shape == '-' ? c == '-'
                        : (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f');
  };
  if (traceparent.empty() || std::ranges::equal(traceparent, kShape, fits))
    return absl::OkStatus();
  return Invalid(
      "traceparent: must be 2, 32, 16 and 2 lower-case hex digits, joined by "
      "dashes");
}

}  // namespace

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

absl::Status CheckEvent(const Event& event) {
  RETURN_IF_ERROR(Annotate("type", CheckHostType(event.type)));
  if (event.payload.size() > kMaxPayloadBytes)
    return Invalid("payload: is larger than 1 MiB");
  RETURN_IF_ERROR(CheckChannels(event.channels));
  RETURN_IF_ERROR(CheckText("tenant", event.tenant, kMaxTenantBytes));
  RETURN_IF_ERROR(
      CheckText("idempotency_key", event.idempotency_key, kMaxKeyBytes));
  RETURN_IF_ERROR(CheckText("ordering_key", event.ordering_key, kMaxKeyBytes));
  RETURN_IF_ERROR(CheckSchedule(event));
  RETURN_IF_ERROR(CheckTraceparent(event.traceparent));
  RETURN_IF_ERROR(CheckEnvironment(event.environment));
  RETURN_IF_ERROR(CheckRedact(event.redact));
  return Annotate("payload", json::Check(event.payload));
}

}  // namespace postern::events
