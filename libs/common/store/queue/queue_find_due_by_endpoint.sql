-- The retries that are due among the first @share of each endpoint, with every endpoint's first before
-- any endpoint's second. It looks at @limit endpoints at most, from the id @first to the id @last.
-- returns: stage stage, endpoint_id bigint, sequence bigint, token bigint
WITH RECURSIVE hops(id, n) AS (
  (SELECT endpoint_id, 1::bigint FROM queue WHERE stage = 'waiting' AND endpoint_id >= @first::bigint
   ORDER BY endpoint_id LIMIT 1)
  UNION ALL
  SELECT next.endpoint_id, hops.n + 1 FROM hops, LATERAL (
    SELECT endpoint_id FROM queue WHERE stage = 'waiting' AND endpoint_id > hops.id
    ORDER BY endpoint_id LIMIT 1) next
  WHERE hops.n < @limit::bigint AND hops.id < @last::bigint
)
SELECT front.stage, front.endpoint_id, front.sequence, front.token
FROM hops, LATERAL (SELECT stage, endpoint_id, sequence, token, due_at FROM queue
                    WHERE stage = 'waiting' AND endpoint_id = hops.id
                    ORDER BY sequence LIMIT @share::bigint) front
WHERE front.due_at <= now() AND hops.id <= @last AND hops.id <> ALL (@except::bigint[])
ORDER BY row_number() OVER (PARTITION BY front.endpoint_id ORDER BY front.sequence)
LIMIT @limit
