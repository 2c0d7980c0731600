-- The first result stands, and is returned if it differs. A settled delivery takes none, since its
-- event may have been erased meanwhile.
-- returns: endpoint_id bigint, sequence bigint, earlier bytea
UPDATE deliveries SET transformed = coalesce(nullif(transformed, ''), u.result)
FROM unnest(@deliveries) AS u(endpoint_id bigint, sequence bigint, result bytea),
  LATERAL (SELECT ctid FROM deliveries WHERE endpoint_id = u.endpoint_id AND sequence = u.sequence LIMIT 1) found
WHERE deliveries.ctid = found.ctid AND settled_at IS NULL
RETURNING deliveries.endpoint_id, deliveries.sequence, nullif(transformed, u.result) AS earlier
