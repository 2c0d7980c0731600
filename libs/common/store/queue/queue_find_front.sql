-- The event of the first entry in the ordering group of a blocked entry.
-- returns: event_id uuid
SELECT front.event_id
FROM queue blocked,
  LATERAL (SELECT event_id FROM queue WHERE endpoint_id = blocked.endpoint_id AND line = blocked.line
           ORDER BY place LIMIT 1) front
WHERE blocked.stage = 'blocked' AND blocked.endpoint_id = @endpoint_id::bigint
  AND blocked.sequence = @sequence::bigint
