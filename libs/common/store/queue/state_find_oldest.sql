-- When an endpoint's oldest delivery was queued, or no row if it is not in @scope. Sequences follow
-- age, except for replays, which come first and are young. So the oldest is near the front of its
-- stage.
-- returns: oldest timestamptz?
SELECT (SELECT min(front.queued_at)
        FROM unnest(enum_range(NULL::stage)) AS stages(stage),
          LATERAL (SELECT queued_at FROM queue WHERE stage = stages.stage AND endpoint_id = @endpoint_id::bigint
                   ORDER BY sequence LIMIT 50000) front) AS oldest
FROM lanes
WHERE endpoint_id = @endpoint_id AND @scope::text = ANY ({{holds/scopes_of: tenant_key}})
