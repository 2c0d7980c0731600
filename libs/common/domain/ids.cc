#include "libs/common/domain/ids.h"

#include <absl/random/random.h>
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include <algorithm>
#include <limits>
#include <span>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern {
namespace {

constexpr size_t kEventBytes = sizeof(EventId::bytes);
constexpr int kTimeBytes = 7;

absl::StatusOr<std::string> Decode(std::string_view prefix, size_t bytes,
                                   std::string_view text) {
  text = Trim(text);
  if (!text.starts_with(prefix) || text.size() != prefix.size() + 2 * bytes ||
      !std::ranges::all_of(text.substr(prefix.size()), absl::ascii_isxdigit)) {
    return Invalid("\"{}\" is not an id of the form {} and {} hex digits",
                   Printable(text), prefix, 2 * bytes);
  }
  return FromHex(text.substr(prefix.size()));
}

int64_t BigEndian(std::string_view bytes) {
  uint64_t value = 0;
  for (const unsigned char byte : bytes) value = value << 8 | byte;
  return static_cast<int64_t>(value);
}

}  // namespace

absl::StatusOr<EventId> EventId::FromBytes(std::string_view bytes) {
  if (bytes.size() != kEventBytes)
    return Invalid("an event id has {} bytes", kEventBytes);
  EventId id;
  std::ranges::copy(bytes, id.bytes.begin());
  return id;
}

absl::StatusOr<EventId> EventId::Parse(std::string_view text) {
  ASSIGN_OR_RETURN(const std::string bytes, Decode("evt_", kEventBytes, text));
  return FromBytes(bytes);
}

EventId EventId::FirstAt(absl::Time time) {
  constexpr int64_t kLatest = (int64_t{1} << 8 * kTimeBytes) - 1;
  int64_t micros = std::clamp<int64_t>(
      absl::ToUnixMicros(time + absl::Nanoseconds(999)), 0, kLatest);
  EventId id;
  for (int i = kTimeBytes - 1; i >= 0; --i, micros >>= 8)
    id.bytes.at(i) = static_cast<char>(micros);
  return id;
}

EventId EventId::At(absl::Time time) {
  thread_local absl::BitGen random;
  EventId id = FirstAt(time);
  for (char& byte : std::span(id.bytes).subspan(kTimeBytes))
    byte = static_cast<char>(absl::Uniform<uint8_t>(random));
  return id;
}

std::string EventId::ToString() const {
  return "evt_" + absl::BytesToHexString(ToAbsl(view()));
}

absl::Time EventId::time() const {
  return absl::FromUnixMicros(BigEndian(view().substr(0, kTimeBytes)));
}

absl::StatusOr<DeliveryId> DeliveryId::Parse(std::string_view text) {
  ASSIGN_OR_RETURN(const std::string bytes,
                   Decode("dlv_", kEventBytes + sizeof(EndpointId), text));
  ASSIGN_OR_RETURN(const EventId event,
                   EventId::FromBytes(bytes.substr(0, kEventBytes)));
  return DeliveryId{event, BigEndian(bytes.substr(kEventBytes))};
}

std::string DeliveryId::ToString() const {
  return FormatId("dlv_" + absl::BytesToHexString(ToAbsl(event.view())),
                  endpoint);
}

std::string FormatId(std::string_view prefix, int64_t id) {
  return fmt::format("{}{:016x}", prefix, static_cast<uint64_t>(id));
}

absl::StatusOr<int64_t> ParseId(std::string_view prefix,
                                std::string_view text) {
  ASSIGN_OR_RETURN(const std::string bytes,
                   Decode(prefix, sizeof(int64_t), text));
  return BigEndian(bytes);
}

absl::Status NoSuchEndpoint(EndpointId id) {
  return absl::NotFoundError("there is no endpoint " + FormatEndpointId(id));
}

int64_t RandomId() {
  thread_local absl::BitGen random;
  return absl::Uniform<int64_t>(random, 1, std::numeric_limits<int64_t>::max());
}

}  // namespace postern
