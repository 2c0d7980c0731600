-- joins: events
-- returns: event_id uuid, type text, tenant text, last_error text, attempts integer,
--   dead_at timestamptz
SELECT event_id, event.type, event.tenant, last_error, attempts, dead_at
FROM dead_letters, LATERAL (SELECT type, tenant FROM events WHERE id = event_id LIMIT 1) event
WHERE environment = @environment::text AND event_id > @after::uuid
ORDER BY event_id LIMIT @limit::bigint
