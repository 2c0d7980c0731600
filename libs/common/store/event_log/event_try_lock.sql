-- returns: id uuid
SELECT locked.id
FROM unnest(@ids::uuid[]) AS wanted(id),
  LATERAL (SELECT id FROM events WHERE id = wanted.id FOR UPDATE SKIP LOCKED) locked
