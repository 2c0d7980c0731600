#include "libs/common/platform/settings/catalog.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::settings {
namespace {

constexpr unsigned Bit(Role role) { return 1U << static_cast<unsigned>(role); }
constexpr unsigned kRelay = Bit(Role::kRelay);
constexpr unsigned kDispatcher = Bit(Role::kDispatcher);
constexpr unsigned kSender = Bit(Role::kSender);
constexpr unsigned kSweeper = Bit(Role::kSweeper);
constexpr unsigned kAdmin = Bit(Role::kAdmin);
constexpr unsigned kPolicy = kDispatcher | kSweeper | kAdmin;
constexpr unsigned kUpkeep = kSweeper | kAdmin;
constexpr unsigned kCallers = kRelay | kSender | kAdmin;
constexpr unsigned kDatabase = kPolicy | kRelay;
constexpr unsigned kAll = kDatabase | kSender;

absl::Status Required(std::string_view text) {
  return text.empty() ? Invalid("is required") : absl::OkStatus();
}

absl::Status Token(std::string_view text) {
  if (text.size() >= 16 && std::ranges::all_of(text, absl::ascii_isgraph))
    return absl::OkStatus();
  return Invalid(
      "needs 16 or more visible ASCII characters; `openssl rand -hex 32` makes "
      "one");
}

absl::Status OptionalColor(std::string_view text) {
  if (text.empty() ||
      (text.size() == 7 && text.starts_with('#') &&
       std::ranges::all_of(text.substr(1), absl::ascii_isxdigit)))
    return absl::OkStatus();
  return Invalid("\"{}\" is not of the form #rrggbb", Printable(text));
}

absl::Status OptionalHttpUrl(std::string_view text) {
  if (text.empty() || text.starts_with("http://") ||
      text.starts_with("https://"))
    return absl::OkStatus();
  return Invalid("must begin with https:// or http://");
}

// A value may be a secret, so none is quoted.
absl::Status Pairs(std::string_view text) {
  for (const absl::string_view pair :
       absl::StrSplit(ToAbsl(text), ',', absl::SkipWhitespace())) {
    if (!absl::StrContains(pair, '=') ||
        std::ranges::any_of(pair, absl::ascii_iscntrl))
      return Invalid("must read name=value,name=value");
  }
  return absl::OkStatus();
}

absl::Status HostAndPort(std::string_view text) {
  const size_t colon = text.rfind(':');
  int port = -1;
  if (colon != std::string_view::npos && colon > 0 &&
      absl::SimpleAtoi(ToAbsl(text.substr(colon + 1)), &port) && port >= 0 &&
      port <= 65535) {
    return absl::OkStatus();
  }
  return Invalid("\"{}\" is not of the form host:port", Printable(text));
}

absl::Status ListenAddress(std::string_view text) {
  return text.empty() ? absl::OkStatus() : HostAndPort(text);
}

absl::Status SchemaName(std::string_view text) {
  if (!text.empty() && text.size() <= 63 && !absl::ascii_isdigit(text[0]) &&
      !text.starts_with("pg_") &&
      text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") ==
          std::string_view::npos) {
    return absl::OkStatus();
  }
  return Invalid(
      "\"{}\" must be 1 to 63 of a-z, 0-9 and _, and not begin with a digit or "
      "pg_",
      Printable(text));
}

absl::Status LogLevel(std::string_view text) {
  constexpr std::array<std::string_view, 5> kLevels{"debug", "info", "warning",
                                                    "error", "critical"};
  if (std::ranges::count(kLevels, text) == 1) return absl::OkStatus();
  return Invalid("\"{}\" is not debug, info, warning, error or critical",
                 Printable(text));
}

absl::Status LogFormat(std::string_view text) {
  if (text == "text" || text == "json") return absl::OkStatus();
  return Invalid("\"{}\" is neither text nor json", Printable(text));
}

// Only characters that are safe in an HTTP header are allowed, since the origin
// is put in one unescaped.
absl::Status OptionalOrigin(std::string_view text) {
  if (text.empty()) return absl::OkStatus();
  absl::string_view host = absl::StripSuffix(ToAbsl(text), "/");
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains(".-_:[]*", c);
  };
  if ((absl::ConsumePrefix(&host, "https://") ||
       absl::ConsumePrefix(&host, "http://")) &&
      !host.empty() && std::ranges::all_of(host, allowed)) {
    return absl::OkStatus();
  }
  return Invalid(
      "\"{}\" is not an origin such as https://app.example.com, without a path",
      Printable(text));
}

absl::Status Origins(std::string_view text) {
  for (const absl::string_view origin : absl::StrSplit(ToAbsl(text), ','))
    RETURN_IF_ERROR(OptionalOrigin(Trim(FromAbsl(origin))));
  return absl::OkStatus();
}

using S = Settings;

}  // namespace

std::span<const Setting> Catalog() {
  static const auto kCatalog = std::to_array<Setting>({
      {"listen", kAll, TextField{&S::listen, ListenAddress}, "",
       "The gRPC address. Empty means 0.0.0.0 and the service's port: relay "
       "7451, dispatcher 7452, sender 7453, sweeper 7454, admin 7455."},
      {"metrics_listen", kAll, TextField{&S::metrics_listen, ListenAddress}, "",
       "The address that serves /metrics to Prometheus. Empty means none."},
      {"probe_listen", kAll, TextField{&S::probe_listen, ListenAddress}, "",
       "The address that serves /livez and /readyz, and nothing else, over "
       "plain HTTP even when TLS is on. Empty means none."},
      {"log_level", kAll, TextField{&S::log_level, LogLevel}, "info",
       "One of debug, info, warning, error and critical."},
      {"log_format", kAll, TextField{&S::log_format, LogFormat}, "text",
       "Either text or json."},
      {"shutdown_grace", kAll,
       DurationField{&S::shutdown_grace, absl::Milliseconds(100),
                     absl::Hours(1)},
       "20s",
       "How long a service may take to exit after SIGTERM. A sender's requests "
       "get half of it to finish."},
      {"stalled_after", kAll,
       DurationField{&S::stalled_after, absl::Seconds(1)}, "2m",
       "How long one pass of a loop may run before liveness fails. Keep it "
       "several times database_timeout."},

      {"tls_cert", kAll, TextField{&S::tls_cert}, "",
       "A PEM file with this service's certificate chain. It turns on TLS for "
       "gRPC, HTTP and metrics, and is also shown to the dispatcher."},
      {"tls_key", kAll, TextField{&S::tls_key}, "",
       "A PEM file with the private key of tls_cert."},
      {"tls_client_ca", kAll, TextField{&S::tls_client_ca}, "",
       "A PEM file of authorities. Every client must then show a certificate "
       "from one of them."},

      {"database_url", kDatabase, TextField{&S::database_url, Required}, "",
       "A libpq URL or connection string. Required."},
      {"schema", kDatabase, TextField{&S::schema, SchemaName}, "postern",
       "The PostgreSQL schema that holds this installation."},
      {"database_pool_size", kDatabase,
       NumberField{&S::database_pool_size, 1, 1000}, "8",
       "The most connections that one replica opens."},
      {"database_timeout", kDatabase,
       DurationField{&S::database_timeout, absl::Milliseconds(100),
                     absl::Hours(1)},
       "10s", "The longest wait for a connection, a lock or a statement."},

      {"master_key", kDispatcher | kAdmin, TextField{&S::master_key, Required},
       "",
       "Seals endpoints' secrets: 32 bytes in base64. In a comma-separated "
       "list the first key seals and all of them open. Required."},
      {"relay_token", kRelay | kDispatcher, TextField{&S::relay_token, Token},
       "", "The credential that lets a relay fan out. Required."},
      {"sender_token", kSender | kDispatcher,
       TextField{&S::sender_token, Token}, "",
       "The credential that lets a sender lease and report. Required."},
      {"dispatcher_address", kCallers,
       TextField{&S::dispatcher_address, Required}, "127.0.0.1:7452",
       "A gRPC target. Calls are spread over all of its addresses."},
      {"dispatcher_ca", kCallers, TextField{&S::dispatcher_ca}, "",
       "A PEM file of the authorities that vouch for the dispatcher and, to "
       "admin, for the relay. It turns on TLS for calls to them."},
      {"dispatcher_name", kCallers, TextField{&S::dispatcher_name}, "",
       "The name in the dispatcher's certificate. Empty means the host in "
       "dispatcher_address."},
      {"relay_address", kAdmin, TextField{&S::relay_address, Required},
       "127.0.0.1:7451",
       "The gRPC target to which the HTTP gateway forwards the relay's calls."},
      {"relay_name", kAdmin, TextField{&S::relay_name}, "",
       "The name in the relay's certificate. Empty means the host in "
       "relay_address."},
      {"audit_signing_key", kUpkeep, TextField{&S::audit_signing_key}, "",
       "Signs audit checkpoints: an Ed25519 seed of 32 bytes in base64. Empty "
       "means that none is signed."},
      {"audit_public_keys", kUpkeep, TextField{&S::audit_public_keys}, "",
       "The public keys of retired signing keys, in base64 between commas. "
       "Their checkpoints still verify."},

      {"relay_cadence", kRelay, TextField{&S::relay_cadence}, "continuous",
       "One of continuous, off, every_minute, every_two_minutes, "
       "every_five_minutes, every_ten_minutes, every_fifteen_minutes, "
       "every_thirty_minutes and hourly."},
      {"relay_batch", kRelay, NumberField{&S::relay_batch, 1, 10'000}, "500",
       "The most events in one claim."},
      {"relay_http_listen", kRelay,
       TextField{&S::relay_http_listen, ListenAddress}, "",
       "The address at which the relay takes its own calls over HTTP. Empty "
       "means none."},
      {"sources", kRelay, TextField{&S::sources}, "",
       "A JSON file that lists other databases whose outbox tables to drain. "
       "It is read again when it changes."},
      {"reclaim_after", kRelay | kUpkeep, DurationField{&S::reclaim_after},
       "30s", "The age at which another relay may take over a claim."},
      {"event_max_attempts", kRelay,
       NumberField{&S::event_max_attempts, 1, 10'000}, "12",
       "The failed fan-outs after which an event is dead-lettered."},
      {"event_retry_delay", kRelay, DurationField{&S::event_retry_delay}, "1s",
       "The wait after an event's first failed fan-out. It doubles, up to five "
       "minutes."},

      {"stranded_after", kPolicy,
       DurationField{&S::stranded_after, absl::Milliseconds(1),
                     absl::Hours(24)},
       "60s",
       "The length of a lease. A delivery that is not reported by then is sent "
       "again."},
      {"request_timeout", kPolicy, DurationField{&S::request_timeout}, "15s",
       "Covers a whole request. Must be shorter than stranded_after."},
      {"max_attempts", kPolicy, NumberField{&S::max_attempts, 1, 10'000}, "12",
       "The attempts after which a delivery is exhausted."},
      {"retry_first_delay", kPolicy, DurationField{&S::retry_first_delay}, "2m",
       "The wait after a delivery's first failure. It doubles with each "
       "further one."},
      {"retry_max_delay", kPolicy, DurationField{&S::retry_max_delay}, "60m",
       "The longest wait between attempts, before jitter."},
      {"breaker_threshold", kPolicy,
       NumberField{&S::breaker_threshold, 0, 1'000'000}, "5",
       "The consecutive failures that open an endpoint's breaker, or off."},
      {"breaker_cooldown", kPolicy, DurationField{&S::breaker_cooldown}, "300s",
       "How long an open breaker waits before its probe."},
      {"give_up_after", kPolicy,
       DurationField{&S::give_up_after, absl::ZeroDuration()}, "7d",
       "How long an endpoint may fail before deliveries of that age are "
       "exhausted, or off."},
      {"max_in_flight", kPolicy, NumberField{&S::max_in_flight, 1, 10'000},
       "64", "The most requests out to one endpoint, across all replicas."},
      {"otlp_url", kDispatcher, TextField{&S::otlp_url, OptionalHttpUrl}, "",
       "The OTLP/HTTP collector for the spans of sampled events, such as "
       "http://collector:4318. Empty means no spans."},
      {"otlp_headers", kDispatcher, TextField{&S::otlp_headers, Pairs}, "",
       "Comma-separated name=value headers for that collector."},

      {"retry_limit", kUpkeep, NumberField{&S::retry_limit, 1, 100'000}, "1000",
       "The most deliveries in one of the sweeper's transactions."},
      {"max_delivery_age", kSweeper | kAdmin,
       DurationField{&S::max_delivery_age, absl::ZeroDuration()}, "off",
       "How long a delivery to a customer's endpoint may wait, even while that "
       "is paused, before it is exhausted, or off."},
      {"sweep_interval", kSweeper,
       DurationField{&S::sweep_interval, absl::Milliseconds(1), absl::Hours(1)},
       "1s", "How often an idle sweeper looks for due work."},
      {"chore_retries", kSweeper, SwitchField{&S::chore_retries}, "true",
       "Whether this sweeper makes failed deliveries ready when their retry is "
       "due."},
      {"chore_stranded", kSweeper, SwitchField{&S::chore_stranded}, "true",
       "Whether this sweeper rescues deliveries whose lease has expired."},
      {"chore_expiry", kSweeper, SwitchField{&S::chore_expiry}, "true",
       "Whether this sweeper exhausts deliveries whose event has expired."},
      {"chore_orphans", kSweeper, SwitchField{&S::chore_orphans}, "true",
       "Whether this sweeper exhausts the deliveries of deleted endpoints."},
      {"chore_give_up", kSweeper, SwitchField{&S::chore_give_up}, "true",
       "Whether this sweeper applies give_up_after and max_delivery_age."},
      {"chore_vacuum", kSweeper, SwitchField{&S::chore_vacuum}, "true",
       "Whether this sweeper vacuums the queue tables."},
      {"chore_prune", kSweeper, SwitchField{&S::chore_prune}, "true",
       "Whether this sweeper prunes daily."},
      {"chore_audit_checkpoints", kSweeper,
       SwitchField{&S::chore_audit_checkpoints}, "true",
       "Whether this sweeper signs audit checkpoints daily, at prune_time."},
      {"chore_audit_streams", kSweeper, SwitchField{&S::chore_audit_streams},
       "true", "Whether this sweeper gives new audit entries to streams."},
      {"chore_notices", kSweeper, SwitchField{&S::chore_notices}, "true",
       "Whether this sweeper emits the notices that email endpoints send."},
      {"notice_after", kUpkeep, DurationField{&S::notice_after}, "1h",
       "How long an endpoint fails before its tenant's contact is told."},

      {"retain_events", kUpkeep, RetentionField{&S::retain_events}, "30d",
       "How long an event is kept once nothing more is owed for it. Empty or "
       "off means for ever."},
      {"retain_deliveries", kUpkeep, RetentionField{&S::retain_deliveries},
       "30d",
       "How long a settled delivery and its attempts are kept. Empty or off "
       "means for ever."},
      {"retain_usage", kUpkeep, RetentionField{&S::retain_usage}, "30d",
       "How long daily usage counts are kept. Empty or off means for ever."},
      {"retain_traffic", kUpkeep, RetentionField{&S::retain_traffic}, "30d",
       "How long the counts behind the console's charts are kept. Empty or off "
       "means for ever."},
      {"retain_nonces", kUpkeep,
       RetentionField{&S::retain_nonces, absl::Minutes(10),
                      "twice the signature tolerance, or a replay could "
                      "outlive its nonce"},
       "30d",
       "How long an accepted nonce is kept, 10m at least. Empty or off means "
       "for ever."},
      {"retain_answers", kUpkeep,
       RetentionField{
           &S::retain_answers, absl::Hours(24),
           "the time for which a repeated call gets its first answer"},
       "1d",
       "How long the answers to calls with an idempotency key are kept. Empty "
       "or off means for ever."},
      {"retain_endpoints", kUpkeep, RetentionField{&S::retain_endpoints}, "30d",
       "How long a deleted endpoint is kept. Empty or off means for ever."},
      {"retain_keys", kUpkeep, RetentionField{&S::retain_keys}, "30d",
       "How long a revoked or expired API key is kept. Empty or off means for "
       "ever."},
      {"prune_time", kUpkeep, TimeOfDayField{&S::prune_time}, "03:10",
       "When the daily pruning starts, in UTC."},
      {"prune_chunk", kUpkeep, NumberField{&S::prune_chunk, 1, 100'000}, "1000",
       "The most rows in one of pruning's transactions."},

      {"allow_loopback", kSender | kAdmin, SwitchField{&S::allow_loopback},
       "false",
       "Lets any endpoint use loopback addresses, over plain HTTP too. For "
       "development."},
      {"internal_cidrs", kSender | kAdmin, TextField{&S::internal_cidrs}, "",
       "Comma-separated networks that endpoints marked internal may use."},
      {"denied_cidrs", kSender | kAdmin, TextField{&S::denied_cidrs}, "",
       "Comma-separated networks to treat as private although they look "
       "public, such as a cluster's pod and service ranges."},
      {"nat64_cidrs", kSender | kAdmin, TextField{&S::nat64_cidrs},
       "64:ff9b::/96",
       "Comma-separated NAT64 prefixes. An address in one is judged by the "
       "IPv4 address that it embeds."},
      {"ca_bundle", kSender, TextField{&S::ca_bundle}, "",
       "A PEM file of authorities to trust in place of the system's."},
      {"egress_proxy", kSender, TextField{&S::egress_proxy}, "",
       "The URL of a proxy for all endpoints that are not internal."},
      {"egress_proxy_is_guard", kSender, SwitchField{&S::egress_proxy_is_guard},
       "false",
       "Leaves it to egress_proxy to resolve names and to refuse private "
       "addresses."},
      {"sender_max_requests", kSender,
       NumberField{&S::sender_max_requests, 1, 1'000'000}, "8192",
       "The most requests that one sender has out."},
      {"sender_max_bytes", kSender,
       NumberField{&S::sender_max_bytes, 4 << 20, 2'000'000'000}, "67108864",
       "The most request bytes that one sender holds."},
      {"sender_max_brokers", kSender,
       NumberField{&S::sender_max_brokers, 1, 10'000}, "512",
       "The most Kafka, RabbitMQ and email endpoints for which one sender has "
       "a "
       "client at once."},

      {"http_listen", kAdmin, TextField{&S::http_listen, HostAndPort},
       "0.0.0.0:7450",
       "The address of the console, the portal and the HTTP gateway."},
      {"console_url", kAdmin, TextField{&S::console_url, OptionalOrigin}, "",
       "The origin at which browsers reach http_listen, for portal links. "
       "Empty means that address itself."},
      {"portal_origins", kAdmin, TextField{&S::portal_origins, Origins}, "",
       "Comma-separated origins whose pages may embed the portal."},
      {"portal_kinds", kAdmin, TextField{&S::portal_kinds}, "http",
       "Comma-separated kinds of endpoint that portals can make: any of http, "
       "sqs, sns, eventbridge, s3, kafka and rabbitmq."},
      {"portal_transformations", kAdmin,
       SwitchField{&S::portal_transformations}, "false",
       "Let portals set and preview transformations."},
      {"portal_name", kAdmin, TextField{&S::portal_name}, "",
       "The host's name, which portals show."},
      {"portal_logo_url", kAdmin, TextField{&S::portal_logo_url}, "",
       "The https URL of the logo that portals show."},
      {"portal_color", kAdmin, TextField{&S::portal_color, OptionalColor}, "",
       "The portals' accent colour, as #rrggbb."},
      {"trusted_proxies", kAdmin, TextField{&S::trusted_proxies}, "",
       "Comma-separated networks of the proxies in front of admin. The audit "
       "log takes a caller's address from their X-Forwarded-For."},
  });
  return kCatalog;
}

}  // namespace postern::settings
