DELETE FROM events
WHERE ctid = ANY (ARRAY(SELECT (SELECT ctid FROM events WHERE id = dead.id) FROM unnest(@ids::uuid[]) AS dead(id)))
