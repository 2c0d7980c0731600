-- An endpoint's last sequence from before @time. It bisects, and so needs no index on time.
-- returns: sequence bigint
WITH RECURSIVE halves(low, high) AS (
  SELECT 0::bigint, coalesce((SELECT last FROM sequences WHERE endpoint_id = @endpoint_id::bigint), 0)
  UNION ALL
  SELECT CASE WHEN probe.late THEN low ELSE middle END, CASE WHEN probe.late THEN middle - 1 ELSE high END
  FROM (SELECT low, high, (low + high + 1) / 2 AS middle FROM halves WHERE low < high) half
    LEFT JOIN LATERAL (SELECT created_at >= @time::timestamptz AS late FROM deliveries
                       WHERE endpoint_id = @endpoint_id AND sequence <= middle
                       ORDER BY sequence DESC LIMIT 1) probe ON true
)
SELECT max(low) AS sequence FROM halves
