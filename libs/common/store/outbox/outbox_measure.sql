-- returns: total bigint, in_flight bigint, oldest timestamptz?
SELECT count(*) AS total, count(*) FILTER (WHERE claimed_at >= now() - @reclaim_after::interval) AS in_flight,
       min(since) AS oldest
FROM outbox
WHERE (due_at IS NULL OR due_at <= now())
  AND (@scope::text = '' OR @scope = ANY ({{holds/scopes_of: tenant_key}}))
