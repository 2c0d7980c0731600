SELECT FROM (SELECT DISTINCT id FROM unnest(@ids::uuid[]) id ORDER BY id) wanted,
  LATERAL (SELECT FROM events WHERE id = wanted.id FOR UPDATE) locked
