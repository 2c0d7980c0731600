-- Each tenant's event with an idempotency key. The index has the tenant first, so it hops from one
-- to the next, over @most_tenants at most. A last row without an id says that there were more.
-- returns: id uuid?
WITH RECURSIVE hops(tenant, n) AS (
  (SELECT tenant, 1::bigint FROM events WHERE environment = @environment::text AND idempotency_key >= ''
   ORDER BY tenant, idempotency_key LIMIT 1)
  UNION ALL
  SELECT next.tenant, hops.n + 1 FROM hops, LATERAL (
    SELECT tenant FROM events WHERE environment = @environment AND tenant > hops.tenant AND idempotency_key >= ''
    ORDER BY tenant, idempotency_key LIMIT 1) next
  WHERE hops.n <= @most_tenants::bigint
)
SELECT event.id FROM hops, LATERAL (SELECT id FROM repeated_event(@environment, hops.tenant, @idempotency_key::text, '', '')) event
UNION ALL
SELECT NULL FROM hops WHERE n > @most_tenants
