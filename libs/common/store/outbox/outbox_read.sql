-- joins: events
-- returns: tenant_key text, ordering_key text, type text, attempts integer
SELECT tenant_key, ordering_key, (SELECT type FROM events WHERE id = @event_id::uuid) AS type, attempts
FROM outbox WHERE event_id = @event_id
