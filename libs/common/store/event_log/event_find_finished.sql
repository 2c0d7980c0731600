-- The events that are not blanked yet and have no unsettled delivery.
-- joins: deliveries
-- returns: id uuid, bytes integer
SELECT wanted.id, event.bytes
FROM (SELECT DISTINCT id FROM unnest(@ids::uuid[]) id) wanted,
  LATERAL (SELECT octet_length(payload) AS bytes FROM events WHERE id = wanted.id AND NOT blanked LIMIT 1) event
WHERE (SELECT true FROM deliveries WHERE event_id = wanted.id AND settled_at IS NULL LIMIT 1) IS NULL
