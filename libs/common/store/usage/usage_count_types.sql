-- How many events of each type an environment's hosts have emitted. An empty @name means any type.
-- It hops from day to day, and reads the tenants' own counts only for a day that has no totals yet.
-- "0" is the character after "/".
-- returns: type text, events bigint
WITH RECURSIVE days(day) AS (
  SELECT min(day) FROM usage
  UNION ALL
  SELECT (SELECT min(day) FROM usage WHERE day > days.day) FROM days WHERE day IS NOT NULL
)
SELECT type, sum(events)::bigint AS events
FROM days, LATERAL (
  SELECT type, events FROM usage_totals WHERE day = days.day AND environment = @environment::text
  UNION ALL
  SELECT type, events FROM usage
  WHERE NOT {{usage/has_totals: days.day}}
    AND day = days.day AND tenant_key >= @environment || '/' AND tenant_key < @environment || '0'
  OFFSET 0) counted
WHERE type > @after::text AND @name::text IN ('', type) AND NOT starts_with(type, 'postern.')
GROUP BY type ORDER BY type LIMIT @limit::bigint
