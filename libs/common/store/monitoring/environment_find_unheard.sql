-- The environments that got an event in the last hour, and have neither an endpoint nor a key. It hops from
-- one environment to the next in a day's usage, and looks at the first tenants of each that has neither.
-- joins: usage, endpoints, api_keys, events
-- returns: environment text
WITH RECURSIVE hop(day, environment, number) AS (
  SELECT DISTINCT day::date, '' COLLATE "C", 0 FROM unnest(ARRAY[now(), now() - interval '1 hour']) day
  UNION ALL
  SELECT hop.day, split_part(next.tenant_key, '/', 1), number + 1
  -- '0' is the character after '/'.
  FROM hop, LATERAL (SELECT tenant_key FROM usage
                     WHERE day = hop.day AND tenant_key >= CASE number WHEN 0 THEN '' ELSE hop.environment || '0' END
                     ORDER BY tenant_key LIMIT 1) next
  WHERE number < 1000
), bare AS MATERIALIZED (
  SELECT day, environment FROM hop
  WHERE number > 0
    AND (SELECT true FROM api_keys WHERE environment = hop.environment AND environment IS NOT NULL
         ORDER BY portal, created_at LIMIT 1) IS NULL
    AND (SELECT true FROM endpoints WHERE environment = hop.environment AND environment IS NOT NULL AND deleted_at IS NULL
         ORDER BY created_at LIMIT 1) IS NULL
  LIMIT 20
)
SELECT DISTINCT environment FROM bare
WHERE (SELECT true
       FROM (SELECT substr(tenant_key, length(bare.environment) + 2) AS tenant FROM usage
             WHERE day = bare.day AND tenant_key >= bare.environment || '/' AND tenant_key < bare.environment || '0'
             ORDER BY tenant_key LIMIT 100) counted,
         LATERAL (SELECT FROM events
                  WHERE tenant IS NOT NULL AND tenant = counted.tenant AND environment = bare.environment
                    AND id >= @recent::uuid ORDER BY environment, id LIMIT 1) arrived
       LIMIT 1)
ORDER BY environment
