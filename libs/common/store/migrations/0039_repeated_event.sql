-- Given equalities and no statistics, the planner may read all of the tenant's events through
-- events_of_tenant. Only events_idempotency_key can serve this comparison of rows.
CREATE OR REPLACE FUNCTION repeated_event(environment text, tenant text, idempotency_key text, type text, payload text)
RETURNS TABLE (id uuid, same boolean) STABLE SET enable_seqscan = off
BEGIN ATOMIC
  SELECT e.id, e.type = $4 AND (e.blanked OR e.payload = $5)
  FROM (SELECT e.id, e.environment, e.tenant, e.idempotency_key, e.type, e.blanked, e.payload FROM events e
        WHERE (e.environment, e.tenant, e.idempotency_key) >= ($1, $2, $3) AND e.idempotency_key >= ''
        ORDER BY e.environment, e.tenant, e.idempotency_key LIMIT 1) e
  WHERE e.environment = $1 AND e.tenant = $2 AND e.idempotency_key = $3;
END;
