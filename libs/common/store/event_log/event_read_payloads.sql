-- returns: id uuid, payload text
SELECT wanted.id, event.payload
FROM unnest(@ids::uuid[]) AS wanted(id), LATERAL (SELECT payload FROM events WHERE id = wanted.id LIMIT 1) event
