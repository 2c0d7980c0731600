-- Claims an even share of the batch for each tenant, oldest events first. It hops from tenant to
-- tenant in the index, and only as far as it must, so one tenant's backlog costs the others
-- nothing. The tenants in @yielding get only @trickle, and those in @skipped nothing. Nor do those
-- whose first event another relay has just claimed, since the two fan-outs would wait for each other.
-- returns: event_id uuid, tenant_key text, position bigint, share bigint
WITH RECURSIVE hops(tenant_key, position, taken) AS (
  SELECT @after_tenant::text COLLATE "C", 0::bigint, false
  UNION ALL
  SELECT next.* FROM hops, LATERAL (
    SELECT tenant_key, position, claimed_at > now() - interval '0.5 seconds' FROM outbox
    WHERE due_at IS NULL AND NOT parked AND tenant_key > hops.tenant_key AND position >= @low_water::bigint
    ORDER BY tenant_key, position LIMIT 1) next
), share(size) AS (
  SELECT greatest(@min_share::bigint, @limit::bigint / greatest(count(*), 1))
  FROM (SELECT FROM hops OFFSET 1 LIMIT @limit / @min_share) nearest
), claimed AS (
  UPDATE outbox SET claim_token = @token::bigint, claimed_at = now()
  WHERE ctid = ANY (ARRAY(
    SELECT free.ctid FROM (SELECT * FROM hops OFFSET 1) tenant, LATERAL (
      SELECT ctid FROM outbox
      WHERE due_at IS NULL AND NOT parked AND tenant_key = tenant.tenant_key AND position >= tenant.position
        AND (claimed_at IS NULL OR claimed_at < now() - @reclaim_after::interval)
      ORDER BY position
      LIMIT CASE WHEN tenant.taken OR tenant.tenant_key = ANY (@skipped::text[]) THEN 0
                 WHEN tenant.tenant_key = ANY (@yielding::text[]) THEN @trickle::bigint
                 ELSE (SELECT size FROM share) END
      FOR UPDATE SKIP LOCKED) free
    LIMIT @limit))
  RETURNING event_id, tenant_key, position
)
SELECT event_id, tenant_key, position, (SELECT size FROM share) AS share FROM claimed ORDER BY position
