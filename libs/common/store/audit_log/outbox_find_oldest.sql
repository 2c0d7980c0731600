-- When the oldest of the first rows was written. If nothing is being chained, they grow old too.
-- returns: oldest timestamptz?
SELECT min(written_at) AS oldest
FROM (SELECT written_at FROM audit_outbox ORDER BY environment, scope, number LIMIT 1000) front
