-- `critical` is the critical endpoint with the oldest delivery. Sequences follow age, except for
-- replays, which come first and are young. So the oldest is near the front of its stage.
-- returns: open_breakers bigint, any_critical boolean, next_due timestamptz?, critical bigint,
--   critical_since timestamptz?
WITH notable AS MATERIALIZED (
  SELECT endpoint_id, critical, owed, circuit_opened_at > '-infinity' AS is_open FROM lanes
  WHERE NOT deleted AND (critical OR circuit_opened_at > '-infinity')
)
SELECT counts.*,
       least((SELECT min(due_at) FROM queue),
             (SELECT min(lease_ends_at) FROM queue WHERE stage = 'leased')) AS next_due,
       oldest.*
FROM (SELECT count(*) FILTER (WHERE is_open) AS open_breakers, bool_or(critical) AS any_critical
      FROM notable) counts
  LEFT JOIN (SELECT notable.endpoint_id AS critical, front.queued_at AS critical_since
             FROM notable, unnest(enum_range(NULL::stage)) AS stages(stage),
               LATERAL (SELECT queued_at FROM queue
                        WHERE stage = stages.stage AND endpoint_id = notable.endpoint_id
                        ORDER BY sequence LIMIT 10000) front
             WHERE notable.critical AND owed > 0
             ORDER BY front.queued_at LIMIT 1) oldest ON true
