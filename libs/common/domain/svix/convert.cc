#include "libs/common/domain/svix/convert.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "libs/common/domain/events/types.h"
#include "libs/common/domain/wire/secrets.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::svix {
namespace {

constexpr int kHighestRate = 1'000'000;
constexpr int kDefaultRetentionDays = 90;
constexpr std::string_view kEveryType = "*";

absl::StatusOr<int> RateOf(const auto& given) {
  const int rate =
      given.throttle_rate() != 0 ? given.throttle_rate() : given.rate_limit();
  if (given.rate_limit() != 0 && given.rate_limit() != rate)
    return Invalid(
        "rateLimit: differs from throttleRate, which is its new name");
  if (rate >= 0 && rate <= kHighestRate) return rate;
  return Invalid("{}: must be from 1 to {}",
                 given.throttle_rate() != 0 ? "throttleRate" : "rateLimit",
                 kHighestRate);
}

void ShowRate(int rate, auto& shown) {
  shown.set_throttle_rate(rate);
  shown.set_rate_limit(rate);
}

void ShowTimes(const auto& stored, auto& shown) {
  *shown.mutable_created_at() = stored.created_at();
  *shown.mutable_updated_at() = stored.updated_at();
}

absl::StatusOr<std::string_view> PayloadOf(const Message& message) {
  if (message.payload().empty()) return Invalid("payload: is required");
  if (!Trim(message.payload()).starts_with('{'))
    return Invalid("payload: must be an object");
  if (!message.transformations_params().has_raw_payload())
    return message.payload();
  const std::string& text = message.transformations_params().raw_payload();
  RETURN_IF_ERROR(
      Annotate("transformationsParams.rawPayload", json::Check(text)));
  return text;
}

}  // namespace

absl::Status CheckName(std::string_view field, const std::string& name) {
  if (name.empty() ||
      (events::IsTypeName(name) && name.find('/') == std::string::npos))
    return absl::OkStatus();
  return Invalid("{}: must be 1 to 255 of A-Za-z0-9_.:-", field);
}

absl::Status NoSuchApplication(std::string_view name) {
  return absl::NotFoundError(
      fmt::format("there is no application \"{}\"", Printable(name)));
}

absl::StatusOr<v1::Tenant> ToTenant(const Application& application) {
  RETURN_IF_ERROR(CheckName("uid", application.uid()));
  v1::Tenant tenant;
  tenant.set_uid(application.uid());
  tenant.set_name(application.name());
  *tenant.mutable_metadata() = application.metadata();
  ASSIGN_OR_RETURN(const int rate, RateOf(application));
  tenant.set_rate_limit(rate);
  return tenant;
}

absl::StatusOr<v1::Endpoint> ToEndpoint(const Endpoint& given) {
  RETURN_IF_ERROR(CheckName("uid", given.uid()));
  if (given.version() != 0 && given.version() != 1)
    return Invalid("version: can only be 1");
  const auto& types =
      given.event_types().empty() ? given.filter_types() : given.event_types();
  if (!given.filter_types().empty() &&
      !std::ranges::is_permutation(types, given.filter_types()))
    return Invalid(
        "filterTypes: differs from eventTypes, which is its new name");

  v1::Endpoint endpoint;
  endpoint.set_external_id(given.uid());
  endpoint.set_url(given.url());
  endpoint.set_description(given.description());
  *endpoint.mutable_types() = types;
  if (types.empty()) endpoint.add_types(std::string(kEveryType));
  *endpoint.mutable_channels() = given.channels();
  *endpoint.mutable_labels() = given.metadata();
  *endpoint.mutable_headers() = given.headers();
  ASSIGN_OR_RETURN(*endpoint.mutable_secret(),
                   ToSecret("secret", given.secret()));
  ASSIGN_OR_RETURN(const int rate, RateOf(given));
  if (rate > 0) endpoint.mutable_policy()->set_rate_limit(rate);
  return endpoint;
}

absl::StatusOr<v1::EventType> ToType(const EventType& given) {
  v1::EventType type;
  type.set_name(given.name());
  type.set_description(given.description());
  type.set_archived(given.archived());
  type.set_deprecated(given.deprecated());
  type.set_group(given.group_name());
  type.set_schemas(given.schemas());
  RETURN_IF_ERROR(events::CheckCatalogued(type));
  if (const std::string_view example = ExampleIn(given.schemas(), 0);
      example.size() <= events::kExampleBytes)
    type.set_example(std::string(example));
  return type;
}

absl::StatusOr<events::Event> ToEvent(const Message& message) {
  RETURN_IF_ERROR(CheckName("eventId", message.event_id()));
  if (message.has_payload_retention_period() &&
      message.payload_retention_period() != kDefaultRetentionDays)
    return Invalid(
        "payloadRetentionPeriod: can only be {}; the setting retain_events "
        "decides how long payloads are kept",
        kDefaultRetentionDays);
  events::Event event{
      .type = message.event_type(),
      .idempotency_key = message.event_id(),
      .channels = {message.channels().begin(), message.channels().end()}};
  ASSIGN_OR_RETURN(event.payload, PayloadOf(message));
  if (event.payload.size() > events::kMaxPayloadBytes)
    return absl::OutOfRangeError("payload: is larger than 1 MiB");
  if (message.has_deliver_at())
    event.deliver_at = FromProto(message.deliver_at());
  return event;
}

void SendAsSvix(v1::Endpoint& endpoint) {
  v1::WireProfile& profile = *endpoint.mutable_wire_profile();
  profile.set_bare_payload(true);
  profile.set_header_prefix("svix-");
  profile.set_event_id_as_id(true);
  for (const int seconds : {5, 300, 1'800, 7'200, 18'000, 36'000, 36'000})
    endpoint.mutable_policy()->add_retry_delays()->set_seconds(seconds);
}

absl::StatusOr<std::string> ToSecret(std::string_view field,
                                     std::string_view given) {
  given = Trim(given);
  if (given.starts_with("whsk_") || given.starts_with("whpk_"))
    return Invalid("{}: is an Ed25519 key, and must be a whsec_ secret", field);
  if (given.empty()) return "";
  std::string secret =
      fmt::format("{}{}", given.starts_with("whsec_") ? "" : "whsec_", given);
  if (!wire::StandardKey(secret).ok())
    return Invalid("{}: must be whsec_ and 16 or more bytes in base64", field);
  return secret;
}

std::string_view ExampleIn(std::string_view schemas, int index) {
  if (schemas.empty()) return "";
  return json::Find(schemas, std::array{fmt::format("/1/examples/{}", index)})
      .front();
}

Application ToApplication(const v1::Tenant& tenant) {
  Application shown;
  shown.set_id(tenant.application_id());
  shown.set_uid(tenant.uid());
  shown.set_name(tenant.name().empty() ? tenant.id() : tenant.name());
  *shown.mutable_metadata() = tenant.metadata();
  ShowRate(tenant.rate_limit(), shown);
  ShowTimes(tenant, shown);
  shown.set_tenant(tenant.id());
  return shown;
}

Endpoint FromEndpoint(const v1::Endpoint& endpoint) {
  Endpoint shown;
  shown.set_id(endpoint.imported_id().empty() ? endpoint.id()
                                              : endpoint.imported_id());
  shown.set_uid(endpoint.external_id());
  shown.set_url(endpoint.url());
  shown.set_description(endpoint.description());
  shown.set_disabled(endpoint.status() == v1::Endpoint::DISABLED);
  if (endpoint.types_size() != 1 || endpoint.types(0) != kEveryType)
    *shown.mutable_event_types() = *shown.mutable_filter_types() =
        endpoint.types();
  *shown.mutable_channels() = endpoint.channels();
  *shown.mutable_metadata() = endpoint.labels();
  ShowRate(static_cast<int>(std::ceil(endpoint.policy().rate_limit())), shown);
  shown.set_version(1);
  ShowTimes(endpoint, shown);
  shown.set_tenant(endpoint.tenant());
  return shown;
}

EventType FromType(const v1::EventType& type) {
  EventType shown;
  shown.set_name(type.name());
  shown.set_description(type.description());
  shown.set_archived(type.archived());
  shown.set_deprecated(type.deprecated());
  shown.set_group_name(type.group());
  shown.set_schemas(type.schemas());
  ShowTimes(type, shown);
  return shown;
}

Message ToMessage(const v1::Event& event, bool with_content) {
  Message shown;
  shown.set_id(event.id());
  if (!events::IsKeyOfCall(event.idempotency_key()))
    shown.set_event_id(event.idempotency_key());
  shown.set_event_type(event.example_of().empty() ? event.type()
                                                  : event.example_of());
  *shown.mutable_channels() = event.channels();
  *shown.mutable_timestamp() = event.created_at();
  if (event.has_deliver_at()) *shown.mutable_deliver_at() = event.deliver_at();
  shown.set_tenant(event.tenant());
  // Svix's SDKs take nothing but an object.
  const std::string_view payload = with_content ? Trim(event.payload()) : "{}";
  shown.set_payload(payload.starts_with('{')
                        ? std::string(payload)
                        : fmt::format(R"({{"data":{}}})", payload));
  return shown;
}

}  // namespace postern::svix
