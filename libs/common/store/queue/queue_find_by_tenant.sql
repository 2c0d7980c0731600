-- Up to @limit of an endpoint's ready entries behind its first @front, shared evenly among its
-- tenants but those in @skipped. It goes round at most 64 tenants from the hash @start, and returns
-- nothing if there is only one.
-- returns: sequence bigint, payload_bytes integer
WITH RECURSIVE hops(tenant_hash) AS (
  SELECT @start::bigint
  UNION
  SELECT coalesce(
    (SELECT tenant_hash FROM queue
     WHERE stage = 'ready' AND endpoint_id = @endpoint_id::bigint AND tenant_hash > hops.tenant_hash
     ORDER BY tenant_hash LIMIT 1),
    (SELECT tenant_hash FROM queue
     WHERE stage = 'ready' AND endpoint_id = @endpoint_id AND tenant_hash IS NOT NULL
     ORDER BY tenant_hash LIMIT 1))
  FROM hops
), owners AS (
  SELECT tenant_hash FROM hops WHERE tenant_hash IS NOT NULL OFFSET 1 LIMIT 64
), bounds AS (
  SELECT (SELECT count(*) FROM owners) AS owners,
         (SELECT count(*) FROM owners WHERE tenant_hash <> ALL (@skipped::bigint[])) AS sharers,
         (SELECT sequence FROM queue
          WHERE stage = 'ready' AND endpoint_id = @endpoint_id AND sequence >= @head::bigint
          ORDER BY sequence OFFSET @front::bigint LIMIT 1) AS first
)
SELECT entry.sequence, entry.payload_bytes
FROM bounds, owners, LATERAL (
  -- Only queue_by_tenant has this order, so the planner cannot walk the primary key instead.
  SELECT sequence, payload_bytes FROM queue
  WHERE stage = 'ready' AND endpoint_id = @endpoint_id AND tenant_hash <= owners.tenant_hash
    AND (tenant_hash, sequence) >= (owners.tenant_hash, bounds.first)
  ORDER BY tenant_hash, sequence LIMIT @limit::bigint / greatest(bounds.sharers, 1) + 1) entry
WHERE bounds.owners > 1 AND owners.tenant_hash <> ALL (@skipped)
ORDER BY row_number() OVER (PARTITION BY owners.tenant_hash ORDER BY entry.sequence), random()
LIMIT @limit
