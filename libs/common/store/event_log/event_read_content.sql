-- returns: idempotency_key text, traceparent text, source text, redact text[], payload text
SELECT idempotency_key, traceparent, source, redact, CASE WHEN @with_payload::boolean THEN payload END AS payload
FROM events WHERE id = @id::uuid
