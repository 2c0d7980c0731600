-- returns: id uuid, redact text[], payload text
SELECT wanted.id, event.redact, event.payload
FROM unnest(@ids::uuid[]) WITH ORDINALITY AS wanted(id, n),
  LATERAL (SELECT redact, payload FROM events WHERE id = wanted.id LIMIT 1) event
ORDER BY wanted.n
