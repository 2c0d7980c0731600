-- Adds up the deliveries that are owed in a scope, or to one endpoint unless @endpoint_id is 0.
--
-- An endpoint that is at its own limits is runnable for a moment between leases, and its whole
-- backlog must not count as ready then. So it is taken to be at its limits while half of its window
-- is in use. One with a policy may have a rate limit, so it also is for a second after it could
-- have run. The same goes for its tenant's rate limit.
-- returns: total bigint, ready bigint, in_flight bigint, backing_off bigint, oldest timestamptz?
SELECT sum(owed)::bigint AS total, (sum(ready) FILTER (WHERE waits_for_us))::bigint AS ready,
       sum(in_flight) AS in_flight,
       (sum(owed - ready - in_flight) FILTER (WHERE NOT stopped))::bigint AS backing_off,
       min((SELECT queued_at FROM queue
            WHERE stage = 'ready' AND endpoint_id = lanes.endpoint_id AND sequence >= lanes.head
            ORDER BY sequence LIMIT 1))
         FILTER (WHERE waits_for_us AND consecutive_failures = 0) AS oldest
FROM lanes,
  LATERAL (SELECT paused OR deleted OR gone OR circuit_opened_at > '-infinity'
                  OR {{holds/is_held: tenant_key}} AS stopped OFFSET 0) endpoint,
  LATERAL (SELECT NOT stopped AND 2 * in_flight < allowance
                  AND run_at <= now() - CASE policy WHEN '' THEN interval '0' ELSE '1 second' END
                  AND ({{queue/is_for_senders}}
                       AND {{tenants/rate_clock: lanes.tenant_key}} > now() - interval '1 second') IS NOT TRUE
                  AS waits_for_us) pace
WHERE owed > 0 AND @scope::text = ANY ({{holds/scopes_of: tenant_key}})
  AND @endpoint_id::bigint IN (0, endpoint_id)
