-- Each tenant's event with an idempotency key. The index has the tenant first, so it hops from one
-- to the next, over @most_tenants at most. A last row without an id says that there were more. Only
-- events_idempotency_key can serve the comparison of rows.
-- returns: id uuid?
WITH RECURSIVE hops(tenant, n) AS (
  SELECT '' COLLATE "C", 0::bigint
  UNION ALL
  SELECT next.tenant, hops.n + 1 FROM hops, LATERAL (
    SELECT environment, tenant FROM events
    WHERE (environment, tenant) > (@environment::text, hops.tenant) AND idempotency_key >= ''
    ORDER BY environment, tenant, idempotency_key LIMIT 1) next
  WHERE next.environment = @environment AND hops.n <= @most_tenants::bigint
)
SELECT event.id
FROM hops, LATERAL (SELECT id FROM repeated_event(@environment, hops.tenant, @idempotency_key::text, '', '')) event
UNION ALL
SELECT NULL FROM hops WHERE n > @most_tenants
