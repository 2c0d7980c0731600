-- returns: idempotency_key text, traceparent text, redact text[], payload text
SELECT idempotency_key, traceparent, redact, payload FROM events WHERE id = @id::uuid
