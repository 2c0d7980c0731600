-- Makes up to @share events due for each tenant after @after_tenant that has any scheduled, and stops
-- after @tenants of them. It returns the last one, or no row if there were fewer.
-- returns: tenant_key text
WITH RECURSIVE hops(tenant_key, first_due, n) AS (
  SELECT @after_tenant::text COLLATE "C", timestamptz 'infinity', 0::bigint
  UNION ALL
  SELECT next.tenant_key, next.due_at, hops.n + 1 FROM hops, LATERAL (
    SELECT tenant_key, due_at FROM outbox WHERE due_at IS NOT NULL AND tenant_key > hops.tenant_key
    ORDER BY tenant_key, due_at LIMIT 1) next
  WHERE hops.n < @tenants::bigint
), made_due AS (
  UPDATE outbox SET due_at = NULL
  WHERE ctid = ANY (ARRAY(
    SELECT due.ctid FROM hops, LATERAL (
      -- The row comparison keeps the planner from outbox_due, where all tenants' events are mixed.
      SELECT ctid FROM outbox
      WHERE due_at IS NOT NULL AND tenant_key >= hops.tenant_key AND tenant_key <= hops.tenant_key
        AND (tenant_key, due_at) <= (hops.tenant_key, now())
      ORDER BY tenant_key, due_at LIMIT @share::bigint FOR UPDATE SKIP LOCKED) due
    WHERE hops.first_due <= now()))
)
SELECT tenant_key FROM hops WHERE n = @tenants
