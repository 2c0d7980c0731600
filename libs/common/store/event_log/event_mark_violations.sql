UPDATE events SET schema_violation = nullif(given.violation, '')
FROM unnest(@events) AS given(id uuid, violation text),
  LATERAL (SELECT ctid FROM events WHERE id = given.id LIMIT 1) found
WHERE events.ctid = found.ctid AND coalesce(events.schema_violation, '') <> given.violation
