-- The events that are due in a scope. Each branch has an index that leaves out those scheduled for
-- later. A scope's tenant keys lie between its name and that name followed by "~".
-- returns: total bigint, in_flight bigint, oldest timestamptz?
SELECT count(*) AS total, count(*) FILTER (WHERE claimed_at >= now() - @reclaim_after::interval) AS in_flight,
       min(since) AS oldest
FROM (SELECT tenant_key, claimed_at, since FROM outbox
      WHERE due_at IS NULL AND NOT parked AND tenant_key >= @scope::text AND tenant_key < @scope || '~'
      UNION ALL
      SELECT tenant_key, claimed_at, since FROM outbox
      WHERE due_at IS NULL AND parked AND tenant_key >= @scope AND tenant_key < @scope || '~'
      UNION ALL
      SELECT tenant_key, claimed_at, since FROM outbox WHERE due_at <= now()) due
WHERE @scope = '' OR @scope = ANY ({{holds/scopes_of: tenant_key}})
