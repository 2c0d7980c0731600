-- An event passes between the outbox, the dead letters and its deliveries in one transaction, so
-- one statement always finds it in one of them.
-- joins: deliveries
-- returns: id uuid
SELECT wanted.id
FROM unnest(@ids::uuid[]) AS wanted(id)
WHERE (SELECT true FROM deliveries WHERE event_id = wanted.id
         AND (settled_at IS NULL OR settled_at >= @cutoff::timestamptz) LIMIT 1) IS NULL
  AND NOT {{outbox/is_waiting: wanted.id}}
  AND NOT {{outbox/is_dead_letter: (SELECT environment FROM events WHERE id = wanted.id), wanted.id}}
