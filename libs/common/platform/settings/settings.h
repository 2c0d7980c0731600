#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace postern::settings {

enum class Role : uint8_t { kRelay, kDispatcher, kSender, kSweeper, kAdmin };

// Every service's settings. catalog.cc has their defaults and meanings. A
// service reads only its own; the rest keep their defaults.
struct Settings {
  std::string listen;
  std::string metrics_listen;
  std::string probe_listen;
  std::string log_level;
  std::string log_format;
  absl::Duration shutdown_grace;
  absl::Duration stalled_after;

  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;

  std::string database_url;
  std::string schema;
  int database_pool_size = 0;
  absl::Duration database_timeout;

  std::string master_key;
  std::string relay_token;
  std::string sender_token;
  std::string dispatcher_address;
  std::string dispatcher_ca;
  std::string dispatcher_name;
  std::string relay_address;
  std::string relay_name;
  std::string audit_signing_key;
  std::string audit_public_keys;

  std::string relay_cadence;
  int relay_batch = 0;
  std::string relay_http_listen;
  std::string sources;
  absl::Duration reclaim_after;
  int event_max_attempts = 0;
  absl::Duration event_retry_delay;

  absl::Duration stranded_after;
  absl::Duration request_timeout;
  int max_attempts = 0;
  absl::Duration retry_first_delay;
  absl::Duration retry_max_delay;
  int breaker_threshold = 0;
  absl::Duration breaker_cooldown;
  absl::Duration give_up_after;
  int max_in_flight = 0;
  std::string otlp_url;
  std::string otlp_headers;

  int retry_limit = 0;
  absl::Duration max_delivery_age;
  absl::Duration sweep_interval;
  bool chore_retries = false;
  bool chore_stranded = false;
  bool chore_expiry = false;
  bool chore_orphans = false;
  bool chore_give_up = false;
  bool chore_vacuum = false;
  bool chore_prune = false;
  bool chore_audit_checkpoints = false;
  bool chore_audit_streams = false;
  bool chore_notices = false;
  absl::Duration notice_after;

  // A retention of zero means never pruned.
  absl::Duration retain_events;
  absl::Duration retain_deliveries;
  absl::Duration retain_usage;
  absl::Duration retain_traffic;
  absl::Duration retain_nonces;
  absl::Duration retain_answers;
  absl::Duration retain_endpoints;
  absl::Duration retain_keys;
  absl::Duration prune_time;  // Since midnight UTC.
  int prune_chunk = 0;

  bool allow_loopback = false;
  std::string internal_cidrs;
  std::string denied_cidrs;
  std::string nat64_cidrs;
  std::string ca_bundle;
  std::string egress_proxy;
  bool egress_proxy_is_guard = false;
  int sender_max_requests = 0;
  int sender_max_bytes = 0;
  int sender_max_brokers = 0;

  std::string http_listen;
  std::string console_url;
  std::string portal_origins;
  std::string portal_kinds;
  bool portal_transformations = false;
  std::string portal_name;
  std::string portal_logo_url;
  std::string portal_color;
  std::string trusted_proxies;

  // The names of the settings that a flag or a variable gave.
  std::set<std::string> given;
};

// "relay" for the binary postern-relay.
std::string_view RoleName(Role role);

// The release, such as "0.1.0".
std::string_view Version();

// Every setting at its default. Required ones are empty.
Settings DefaultSettings();

// Sets one setting from text, by a name such as "stranded_after".
absl::Status SetSetting(Settings& settings, std::string_view name,
                        std::string_view text);

// The POSTERN_ variables that a service reads.
std::vector<std::string> VariablesOf(Role role);

// Reads a service's flags and POSTERN_ variables; a flag wins. An error names
// the setting. Empty if it answered --help or --version instead.
absl::StatusOr<std::optional<Settings>> LoadSettings(Role role, int argc,
                                                     const char* const* argv);

}  // namespace postern::settings
