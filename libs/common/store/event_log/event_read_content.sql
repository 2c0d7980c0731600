-- returns: idempotency_key text, traceparent text, source text, redact text[], schema_violation text,
--   payload text
SELECT idempotency_key, traceparent, source, redact, schema_violation,
       CASE WHEN @with_payload::boolean THEN payload END AS payload
FROM events WHERE id = @id::uuid
