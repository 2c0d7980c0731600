#include "cli/commands/endpoint_flags.h"

namespace postern::cli {
namespace {

Parameters SubscriptionFlags() {
  return {
      {"--url", "URL", "endpoint.url", "Where to send."},
      {"--types", "A,B", "endpoint.types",
       "Exact types, prefixes such as 'invoice.*', or '*'.", Form::kList},
      {"--channels", "A,B", "endpoint.channels",
       "Only events that have one of these channels.", Form::kList},
      {"--description", "TEXT", "endpoint.description", "Free text.",
       Form::kText},
      {"--ordered", "", "endpoint.ordered",
       "Send one ordering key's events one at a time.", Form::kSwitch},
      {"--internal", "", "endpoint.internal",
       "Allow plain HTTP and the networks in internal_cidrs.", Form::kSwitch},
      {"--header", "'NAME: VALUE'", "endpoint.headers",
       "An extra request header. Repeatable.", Form::kRepeated},
      {"--filter", "POINTER=VALUE", "endpoint.filters",
       "Only payloads that have this JSON value or word, or one of this "
       "array's. Repeatable.",
       Form::kRepeated},
      {"--customer-types-only", "", "endpoint.customer_types_only",
       "Only types that the catalogue marks for customers.", Form::kSwitch},
      {"--external-id", "TEXT", "endpoint.external_id",
       "Your own name for it, unique within its tenant."},
      {"--label", "NAME=VALUE", "endpoint.labels",
       "A label to find it by. Repeatable.", Form::kRepeated},
      {"--critical", "", "endpoint.critical",
       "Raise an alarm when it has been owed a delivery for 5 minutes.",
       Form::kSwitch},
  };
}

Parameters AuditOutputFlags() {
  return {
      {"--audit-allow", "A,B", "endpoint.audit_output.allow_actions",
       "A stream sends only these actions, or prefixes such as 'user.*'.",
       Form::kList},
      {"--audit-deny", "A,B", "endpoint.audit_output.deny_actions",
       "It leaves out these actions, even if they are allowed.", Form::kList},
      {"--audit-drop", "FIELD,FIELD", "endpoint.audit_output.drop_fields",
       "It leaves out these fields, such as ip or context/card/number.",
       Form::kList},
      {"--audit-mask", "FIELD,FIELD", "endpoint.audit_output.mask_fields",
       "It sends [redacted] for these.", Form::kList},
      {"--audit-hash", "FIELD,FIELD", "endpoint.audit_output.hash_fields",
       "It sends an HMAC for these.", Form::kList},
      {"--audit-hash-key", "KEY", "endpoint.audit_output.hash_key",
       "The key of that HMAC, @FILE or -. Default: a new one.", Form::kSecret},
      {"--audit-checkpoints", "", "endpoint.audit_output.checkpoints",
       "It also sends each checkpoint.", Form::kSwitch},
  };
}

}  // namespace

Parameters PolicyFlags() {
  return {
      {"--retry-first-delay", "DURATION", "endpoint.policy.retry_first_delay",
       "The wait after the first failure. It doubles."},
      {"--retry-max-delay", "DURATION", "endpoint.policy.retry_max_delay",
       "The longest wait between attempts."},
      {"--max-attempts", "N", "endpoint.policy.max_attempts",
       "The attempts after which a delivery is exhausted."},
      {"--retry-delays", "A,B", "endpoint.policy.retry_delays",
       "One wait for each retry, in place of the three flags above.",
       Form::kList},
      {"--request-timeout", "DURATION", "endpoint.policy.request_timeout",
       "Covers a whole request."},
      {"--breaker-threshold", "N", "endpoint.policy.breaker_threshold",
       "The consecutive failures that open the breaker, or off.",
       Form::kValueOrOff},
      {"--breaker-cooldown", "DURATION", "endpoint.policy.breaker_cooldown",
       "How long an open breaker waits before its probe."},
      {"--give-up-after", "DURATION", "endpoint.policy.give_up_after",
       "How long it may fail before old deliveries are exhausted, or off.",
       Form::kValueOrOff},
      {"--max-in-flight", "N", "endpoint.policy.max_in_flight",
       "The most requests out at once."},
      {"--rate-limit", "N", "endpoint.policy.rate_limit",
       "The most requests a second, or off.", Form::kValueOrOff},
  };
}

Parameters WireProfileFlags() {
  return {
      {"--signature", "SCHEME", "endpoint.wire_profile.signatures",
       "standard-v1, standard-v1a, timestamped-hmac:HEADER or "
       "body-hmac:HEADER. Repeatable.",
       Form::kList},
      {"--bare-payload", "", "endpoint.wire_profile.bare_payload",
       "Send the payload with no envelope.", Form::kSwitch},
      {"--header-prefix", "PREFIX", "endpoint.wire_profile.header_prefix",
       "Replaces webhook- in the standard headers, such as svix-."},
      {"--event-id-as-id", "", "endpoint.wire_profile.event_id_as_id",
       "Put the event's id in the id header.", Form::kSwitch},
      {"--type-header", "NAME", "endpoint.wire_profile.type_header",
       "A header to carry the event's type."},
      {"--event-id-header", "NAME", "endpoint.wire_profile.event_id_header",
       "A header to carry the event's id."},
      {"--idempotency-key-header", "NAME",
       "endpoint.wire_profile.idempotency_key_header",
       "A header to carry the event's idempotency key."},
  };
}

Parameters EndpointFlags() {
  return SubscriptionFlags() + PolicyFlags() + WireProfileFlags() +
         AuditOutputFlags();
}

}  // namespace postern::cli
