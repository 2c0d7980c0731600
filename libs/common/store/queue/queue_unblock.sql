-- Makes the first entry of each ordering group ready, if it is blocked.
-- returns: endpoint_id bigint, sequence bigint
UPDATE queue SET stage = 'ready'
WHERE ctid = ANY (ARRAY(
  SELECT front.ctid
  FROM unnest(@groups) AS u(endpoint_id bigint, line text),
    LATERAL (SELECT ctid, stage FROM queue WHERE endpoint_id = u.endpoint_id AND line = u.line
             ORDER BY place LIMIT 1) front
  WHERE front.stage = 'blocked'))
RETURNING endpoint_id, sequence
