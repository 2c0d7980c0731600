-- These are bound to the functions for text as they are created, so the caller's search_path has no say,
-- and they are inlined at no cost.
-- takes: payload_type
CREATE OR REPLACE FUNCTION emit(
  type text, payload {{payload_type}}, tenant text DEFAULT NULL, idempotency_key text DEFAULT NULL,
  ordering_key text DEFAULT NULL, deliver_at timestamptz DEFAULT NULL,
  expires_at timestamptz DEFAULT NULL, redact text[] DEFAULT NULL, traceparent text DEFAULT NULL,
  environment text DEFAULT NULL
) RETURNS text
RETURN emit(type, payload::text, tenant, idempotency_key, ordering_key, deliver_at, expires_at,
            redact, traceparent, environment);

CREATE OR REPLACE FUNCTION emit(
  type text, payload {{payload_type}}, channels text[], tenant text DEFAULT NULL, idempotency_key text DEFAULT NULL,
  deliver_at timestamptz DEFAULT NULL, expires_at timestamptz DEFAULT NULL, redact text[] DEFAULT NULL,
  traceparent text DEFAULT NULL, environment text DEFAULT NULL, ordering_key text DEFAULT NULL
) RETURNS text
RETURN emit(type, payload::text, channels, tenant, idempotency_key, deliver_at, expires_at, redact,
            traceparent, environment, ordering_key);
