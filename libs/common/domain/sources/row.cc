#include "libs/common/domain/sources/row.h"

#include <vector>

#include "libs/common/domain/events/types.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::sources {
namespace {

// History is searched and pruned by the time in an id, and a search counts on
// no event being much younger than its deliveries.
constexpr absl::Duration kClockTolerance = absl::Minutes(5);
constexpr absl::Time kYear2020 = absl::FromUnixSeconds(1'577'836'800);

// With these a kept row fits in gRPC's default message of 4 MiB.
constexpr size_t kMostKeptOfPayload = 3 << 20;
constexpr size_t kMostKeptOfField = 32 << 10;

std::string_view NameOf(Field field) {
  return kFieldNames.at(static_cast<size_t>(field));
}

// A time without a zone is in UTC.
absl::StatusOr<std::optional<absl::Time>> TimeOf(const Row& row, Field field) {
  if (row[field].empty()) return std::nullopt;
  absl::Time time;
  for (const char* format :
       {"%Y-%m-%d %H:%M:%E*S%Ez", "%Y-%m-%d %H:%M:%E*S", absl::RFC3339_full}) {
    if (absl::ParseTime(format, row[field], &time, nullptr)) return time;
  }
  return Invalid("{}: must be a time in the years 1970 to 9999", NameOf(field));
}

absl::StatusOr<std::vector<std::string>> ListOf(const Row& row, Field field) {
  const std::string_view text = Trim(row[field]);
  std::vector<std::string> list;
  if (text.empty() || text == "null") return list;
  const auto refusal = [&] {
    return Invalid("{}: must be an array of strings", NameOf(field));
  };
  if (!text.starts_with('[') || !json::Check(text).ok()) return refusal();
  RETURN_IF_ERROR(json::ForEach(
      text, [&](const std::string& /*index*/, std::string_view value) {
        return value.starts_with('"') &&
                       IsUtf8(list.emplace_back(json::Unquote(value)))
                   ? absl::OkStatus()
                   : refusal();
      }));
  return list;
}

// As much of a field as fits in `most` bytes of JSON.
std::string QuoteWithin(const std::string& bytes, size_t most) {
  std::string text = IsUtf8(bytes) ? bytes : Printable(bytes, bytes.size());
  std::string quoted = json::Quote(text);
  for (; quoted.size() > most; quoted = json::Quote(text))
    text.resize(Abridge(text, text.size() / 2).size());
  return quoted;
}

std::string TenantOrNone(const Row& row) {
  const std::string& tenant = row[Field::kTenant];
  return IsUtf8(tenant) && CheckText("", tenant, kMaxTenantBytes).ok() ? tenant
                                                                       : "";
}

}  // namespace

std::string ReceiptOf(const Row& row) {
  std::string content;
  for (const Field field : {Field::kId, Field::kEventId, Field::kType,
                            Field::kTenant, Field::kPayload})
    content.append(row[field]).push_back('\0');
  return crypto::Sha256(content).substr(0, kReceiptBytes);
}

std::optional<absl::Time> WrittenAt(const Row& row) {
  if (const auto id = EventId::Parse(row[Field::kEventId]); id.ok())
    return id->time();
  return TimeOf(row, Field::kCreatedAt).value_or(std::nullopt);
}

std::string EnvironmentOf(const Row& row, const Config& config) {
  if (!config.environment.empty()) return config.environment;
  const std::string& named = row[Field::kEnvironment];
  return CheckEnvironment(named).ok() ? named : "default";
}

absl::StatusOr<events::Event> ToEvent(const Row& row, const Config& config) {
  for (const Field field :
       {Field::kTenant, Field::kIdempotencyKey, Field::kOrderingKey})
    if (!IsUtf8(row[field])) return Invalid("{}: is not UTF-8", NameOf(field));
  events::Event event{.environment = EnvironmentOf(row, config),
                      .tenant = row[Field::kTenant],
                      .type = row[Field::kType],
                      .payload = row[Field::kPayload],
                      .idempotency_key = row[Field::kIdempotencyKey],
                      .ordering_key = row[Field::kOrderingKey],
                      .traceparent = row[Field::kTraceparent],
                      .source = config.name};
  if (const std::string& named = row[Field::kEnvironment];
      !named.empty() && named != event.environment) {
    RETURN_IF_ERROR(CheckEnvironment(named));
    return Invalid("environment: is {}, and this source is confined to {}",
                   named, event.environment);
  }
  ASSIGN_OR_RETURN(event.deliver_at, TimeOf(row, Field::kDeliverAt));
  ASSIGN_OR_RETURN(event.expires_at, TimeOf(row, Field::kExpiresAt));
  ASSIGN_OR_RETURN(event.redact, ListOf(row, Field::kRedact));
  ASSIGN_OR_RETURN(event.channels, ListOf(row, Field::kChannels));
  RETURN_IF_ERROR(events::CheckEvent(event));
  return event;
}

absl::StatusOr<EventId> CheckEventId(std::string_view text, absl::Time now) {
  ASSIGN_OR_RETURN(const EventId id,
                   Annotate("event_id", EventId::Parse(text)));
  if (id.time() >= kYear2020 && id.time() <= now + kClockTolerance) return id;
  return Invalid(
      "event_id: the time in {} is before 2020 or over 5 minutes ahead; check "
      "the source's clock",
      id.ToString());
}

std::string KeepText(const Row& row, const Config& config) {
  json::Object fields;
  for (size_t i = 0; i < row.size(); ++i) {
    if (row.at(i).empty()) continue;
    const bool is_payload = static_cast<Field>(i) == Field::kPayload;
    fields.Json(kFieldNames.at(i),
                QuoteWithin(row.at(i), is_payload ? kMostKeptOfPayload
                                                  : kMostKeptOfField));
  }
  return json::Object()
      .Text("source", config.name)
      .Json("row", fields.Close())
      .Close();
}

events::Event InvalidRowEvent(const Row& row, const Config& config,
                              std::string_view kept, bool catalog_redacts) {
  events::Event event{.environment = EnvironmentOf(row, config),
                      .tenant = TenantOrNone(row),
                      .type = std::string(events::kInvalidRowType),
                      .payload = kept,
                      .source = config.name};
  const auto redact = ListOf(row, Field::kRedact);
  if (catalog_redacts || !redact.ok() || !redact->empty())
    event.redact = {"/row/payload"};
  return event;
}

}  // namespace postern::sources
