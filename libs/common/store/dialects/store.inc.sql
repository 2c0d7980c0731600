-- The end of emit() in a source. What needs Postern's own tables happens when the row is drained.
DECLARE
  new_event text := 'evt_' || replace(new_id::text, '-', '');
BEGIN
  INSERT INTO source_outbox (event_id, type, payload, tenant, idempotency_key, ordering_key, deliver_at,
                             expires_at, redact, channels, traceparent, environment)
  VALUES (new_event, emit.type, emit.payload, emit.tenant, emit.idempotency_key, emit.ordering_key,
          emit.deliver_at, emit.expires_at, emit.redact, new_channels, new_traceparent, emit.environment);
  RETURN new_event;
END;
