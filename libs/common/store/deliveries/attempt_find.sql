-- The last @most attempts at each delivery, and the success that its own row holds.
-- returns: endpoint_id bigint, sequence bigint, number integer, started_at timestamptz,
--   status_code smallint, failed boolean
SELECT wanted.endpoint_id, wanted.sequence, attempt.*
FROM unnest(@deliveries) AS wanted(endpoint_id bigint, sequence bigint), LATERAL (
  (SELECT number, started_at, status_code, error <> '' AS failed FROM attempts
   WHERE endpoint_id = wanted.endpoint_id AND sequence = wanted.sequence ORDER BY number DESC LIMIT @most::bigint)
  UNION ALL
  SELECT * FROM (SELECT attempts, started_at, status_code, false FROM deliveries
                 WHERE endpoint_id = wanted.endpoint_id AND sequence = wanted.sequence LIMIT 1) success
  WHERE started_at IS NOT NULL) attempt
