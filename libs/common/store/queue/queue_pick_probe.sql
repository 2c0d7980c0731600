-- The least tried of an endpoint's first ready entries.
-- returns: sequence bigint
SELECT sequence
FROM (SELECT sequence, attempts FROM queue
      WHERE stage = 'ready' AND endpoint_id = @endpoint_id::bigint AND sequence >= @head::bigint
      ORDER BY sequence LIMIT 1000) front
ORDER BY attempts, sequence LIMIT 1
