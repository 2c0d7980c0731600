-- Claims an even share of the batch for each tenant, oldest events first. It hops from tenant to
-- tenant in the index, and only as far as it must, so one tenant's backlog costs the others
-- nothing. The tenants in @yielding get only @min_share, and those in @skipped nothing.
-- returns: event_id uuid, tenant_key text, share bigint
WITH RECURSIVE hops(tenant_key) AS (
  SELECT @after_tenant::text COLLATE "C"
  UNION ALL
  SELECT next.tenant_key FROM hops, LATERAL (
    SELECT tenant_key FROM outbox
    WHERE due_at IS NULL AND NOT parked AND tenant_key > hops.tenant_key
    ORDER BY tenant_key LIMIT 1) next
), share(size) AS (
  SELECT greatest(@min_share::bigint, @limit::bigint / greatest(count(*), 1))
  FROM (SELECT FROM hops OFFSET 1 LIMIT @limit / @min_share) nearest
), claimed AS (
  UPDATE outbox SET claim_token = @token::bigint, claimed_at = now()
  WHERE ctid = ANY (ARRAY(
    SELECT free.ctid FROM (SELECT tenant_key FROM hops OFFSET 1) tenant, LATERAL (
      SELECT ctid FROM outbox
      WHERE due_at IS NULL AND NOT parked AND tenant_key = tenant.tenant_key
        AND (claimed_at IS NULL OR claimed_at < now() - @reclaim_after::interval)
      ORDER BY position
      LIMIT CASE WHEN tenant.tenant_key = ANY (@skipped::text[]) THEN 0
                 WHEN tenant.tenant_key = ANY (@yielding::text[]) THEN @min_share
                 ELSE (SELECT size FROM share) END
      FOR UPDATE SKIP LOCKED) free
    LIMIT @limit))
  RETURNING event_id, tenant_key, position
)
SELECT event_id, tenant_key, (SELECT size FROM share) AS share FROM claimed ORDER BY position
