INSERT INTO events (id, deliver_at, expires_at, environment, tenant, type, idempotency_key, ordering_key,
                        traceparent, redact, payload, channels)
    VALUES (new_id, emit.deliver_at, emit.expires_at, new_environment, new_tenant, emit.type,
            nullif(emit.idempotency_key, ''), nullif(emit.ordering_key, ''), new_traceparent,
            nullif(new_redact, '{}'), emit.payload, new_channels)
