-- Deletes those of the locked events that nothing refers to any more.
-- joins: deliveries
-- returns: id uuid
DELETE FROM events WHERE ctid = ANY (ARRAY(
  SELECT (SELECT ctid FROM events WHERE id = wanted.id) FROM unnest(@ids::uuid[]) AS wanted(id)
  WHERE (SELECT true FROM deliveries WHERE event_id = wanted.id LIMIT 1) IS NULL
    AND NOT {{outbox/is_waiting: wanted.id}}
    AND NOT {{outbox/is_dead_letter: @environment::text, wanted.id}}))
RETURNING id
