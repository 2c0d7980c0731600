UPDATE events SET payload = given.payload, blanked = true
FROM unnest(@events) AS given(id uuid, payload text),
  LATERAL (SELECT ctid FROM events WHERE id = given.id LIMIT 1) found
WHERE events.ctid = found.ctid
