-- The members that an element of emit_many()'s array may have.
'type', 'payload', 'tenant', 'idempotency_key', 'ordering_key', 'deliver_at', 'expires_at', 'redact',
'traceparent', 'channels', 'environment'
