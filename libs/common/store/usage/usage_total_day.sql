-- Adds up the first day after those that have totals, once that day has been over for an hour. By
-- then, no transaction that began on it is still counting.
-- returns: count bigint
WITH next AS (
  SELECT min(day) AS day FROM usage
  WHERE day > coalesce((SELECT max(day) FROM usage_totals), '-infinity') AND day < (now() - interval '1 hour')::date
), written AS (
  INSERT INTO usage_totals (day, environment, type, events)
  SELECT day, split_part(tenant_key, '/', 1), type, sum(events) FROM usage WHERE day = (SELECT day FROM next)
  -- Two replicas may add up the same day, so they write its rows in the same order.
  GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
  ON CONFLICT DO NOTHING
  RETURNING 1
)
SELECT count(*) FROM written
