-- One that a source brought may not be due yet.
-- joins: events
-- returns: type text
WITH revived AS (
  DELETE FROM dead_letters WHERE environment = @environment::text AND event_id = @event_id::uuid RETURNING event_id
)
INSERT INTO outbox (event_id, since, due_at, tenant_key, ordering_key)
SELECT id, greatest(deliver_at, now()), CASE WHEN deliver_at > now() THEN deliver_at END,
       environment || '/' || tenant, ordering_key
FROM events, revived WHERE id = @event_id
RETURNING (SELECT type FROM events WHERE id = @event_id) AS type
