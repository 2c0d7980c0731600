-- Adds events to the outbox.
-- takes: source
INSERT INTO outbox (event_id, since, due_at, tenant_key, ordering_key)
SELECT id, greatest(deliver_at, now()), deliver_at, environment || '/' || tenant, ordering_key FROM {{source}}
