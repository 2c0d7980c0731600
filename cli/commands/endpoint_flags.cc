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

Parameters OAuth2Flags() {
  return {
      {"--oauth2-token-url", "URL", "endpoint.oauth2.token_url",
       "Get a bearer token for the requests from here."},
      {"--oauth2-client-id", "ID", "endpoint.oauth2.client_id",
       "The client's id at that server."},
      {"--oauth2-client-secret", "SECRET", "endpoint.oauth2.client_secret",
       "Its secret, @FILE or -.", Form::kSecret},
      {"--oauth2-private-key", "@FILE", "endpoint.oauth2.private_key",
       "In place of a secret: an RSA or P-256 key in PEM.", Form::kSecret},
      {"--oauth2-key-id", "ID", "endpoint.oauth2.key_id", "That key's kid."},
      {"--oauth2-method", "METHOD", "endpoint.oauth2.method",
       "client-secret-basic, client-secret-post or private-key-jwt."},
      {"--oauth2-scopes", "A,B", "endpoint.oauth2.scopes",
       "The scopes to ask for.", Form::kList},
      {"--oauth2-audience", "TEXT", "endpoint.oauth2.audience",
       "The audience to ask for."},
  };
}

Parameters DestinationFlags() {
  return {
      {"--tls-client-certificate", "@FILE", "endpoint.tls.client_certificate",
       "A certificate to show, with any intermediates, in PEM.", Form::kSecret},
      {"--tls-client-key", "@FILE", "endpoint.tls.client_key",
       "Its key, in PEM.", Form::kSecret},
      {"--tls-ca-certificates", "@FILE", "endpoint.tls.ca_certificates",
       "The authorities to trust in place of the sender's, in PEM.",
       Form::kSecret},
      {"--cloudevents", "MODE", "endpoint.cloudevents",
       "Send CloudEvents: structured or binary."},
      {"--aws-region", "REGION", "endpoint.aws.region",
       "Default: the one in the URL or the ARN."},
      {"--aws-access-key-id", "ID", "endpoint.aws.access_key_id",
       "For sqs, sns, eventbridge and s3."},
      {"--aws-secret-access-key", "SECRET", "endpoint.aws.secret_access_key",
       "Its secret, @FILE or -.", Form::kSecret},
      {"--aws-topic-arn", "ARN", "endpoint.aws.topic_arn", "The SNS topic."},
      {"--aws-event-bus", "NAME", "endpoint.aws.event_bus",
       "The EventBridge bus, or its ARN. Default: default."},
      {"--aws-source", "TEXT", "endpoint.aws.source",
       "The source of EventBridge's events. Default: postern."},
      {"--username", "NAME", "endpoint.login.username",
       "For kafka, rabbitmq and email."},
      {"--password", "SECRET", "endpoint.login.password",
       "That user's password, @FILE or -.", Form::kSecret},
      {"--sasl-mechanism", "NAME", "endpoint.login.mechanism",
       "plain, scram-sha-256 or scram-sha-512. Default: plain."},
      {"--exchange", "NAME", "endpoint.rabbitmq.exchange",
       "The RabbitMQ exchange. Default: the one that routes by a queue's "
       "name."},
      {"--routing-key", "KEY", "endpoint.rabbitmq.routing_key",
       "Default: each event's type."},
      {"--mail-from", "ADDRESS", "endpoint.mail_from",
       "Whom an email endpoint's mail comes from."},
      {"--transformation", "@FILE", "endpoint.transformation",
       "JavaScript that defines handler(webhook).", Form::kDocument},
      {"--template", "NAME", "endpoint.transformation_template",
       "A ready-made transformation: slack, discord or teams."},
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
         OAuth2Flags() + DestinationFlags() + AuditOutputFlags();
}

}  // namespace postern::cli
